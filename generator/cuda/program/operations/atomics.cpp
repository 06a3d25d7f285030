// Atomics, and the idioms in which a contended atomic's result is used without depending on the order.
#include <cmath>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// The atomic, followed by an entry in a ledger.
Operation with_ledger(Operation row) {
  const Scalar type = row.eval.result;
  const std::string t(info(type).cuda);
  const std::string u(info(as_unsigned(type)).cuda);
  const std::string factor = std::to_string(kLedgerFactor) + "u";
  row.body = t + " old = " + row.cuda.substr(0, row.cuda.find('(')) + "(a, b);\n" + u + " now = " + row.next +
             ";\natomicXor(c, ((" + u + ")old * " + factor + ") ^ (now * " + factor + "));\nreturn old;";
  row.name += "_ledger";
  row.cuda.clear();
  row.result = type;
  row.params = {type, type, as_unsigned(type)};
  row.ledger = true;
  return row;
}

/// The same update through a compare-and-swap loop. It starts from a guess, since a plain read would race.
Operation as_retry_loop(Operation row) {
  const std::string t(info(row.eval.result).cuda);
  row.body = t + " old, seen = 0;\ndo {\n  old = seen;\n  seen = atomicCAS(a, old, " + row.next +
             ");\n} while (seen != old);\nreturn old;";
  row.name += "_retry";
  row.cuda.clear();
  row.feature = Feature::CasLoop;
  row.family = "atomic_cas";
  return row;
}

template <class T>
void add_type(Rows& rows) {
  using U = std::make_unsigned_t<T>;
  using enum Commutes;
  // clang-format off
  Rows base{
    {.name = "atomic_min", .cuda = "atomicMin({0}, {1})", .family = "atomic_min_max", .eval = [](T old, T b) { return std::min(old, b); }, .commutes = Always, .algebra = "min", .next = "min(old, b)"},
    {.name = "atomic_max", .cuda = "atomicMax({0}, {1})", .family = "atomic_min_max", .eval = [](T old, T b) { return std::max(old, b); }, .commutes = Always, .algebra = "max", .next = "max(old, b)"},
  };
  const std::string unsigned_old = std::is_signed_v<T> ? "(unsigned)old" : "old";
  if constexpr (!std::is_same_v<T, i64>) {
    append(base, {
      {.name = "atomic_add", .cuda = "atomicAdd({0}, {1})", .eval = [](T old, T b) { return T(U(old) + U(b)); }, .commutes = Always, .algebra = "add", .next = unsigned_old + " + b"},
      {.name = "atomic_and", .cuda = "atomicAnd({0}, {1})", .family = "atomic_logic", .eval = [](T old, T b) { return T(old & b); }, .commutes = Always, .algebra = "and", .next = "old & b"},
      {.name = "atomic_or", .cuda = "atomicOr({0}, {1})", .family = "atomic_logic", .eval = [](T old, T b) { return T(old | b); }, .commutes = Always, .algebra = "or", .next = "old | b"},
      {.name = "atomic_xor", .cuda = "atomicXor({0}, {1})", .family = "atomic_logic", .eval = [](T old, T b) { return T(old ^ b); }, .commutes = Always, .algebra = "xor", .next = "old ^ b"},
      {.name = "atomic_exch", .cuda = "atomicExch({0}, {1})", .eval = [](T, T b) { return b; }, .commutes = SameOperands, .algebra = "exch", .next = "b"},
      {.name = "atomic_cas", .cuda = "atomicCAS({0}, {1}, {2})", .eval = [](T old, T b, T c) { return old == b ? c : old; }, .commutes = SameOperands, .algebra = "cas"},
    });
  }
  if constexpr (sizeof(T) == 4) {
    base.push_back({.name = "atomic_sub", .cuda = "atomicSub({0}, {1})", .guarded = std::is_signed_v<T> ? "atomicAdd({0}, (int)-(unsigned){1})" : "", .family = "atomic_add",
                    .eval = [](T old, T b) { return T(U(old) - U(b)); },
                    // The header negates the operand as an int.
                    .defined = std::is_signed_v<T> ? Meaning([](T, T b) { return U(b) != 0x80000000; }) : Meaning{},
                    .commutes = Always, .algebra = "add", .next = std::is_signed_v<T> ? "" : "old - b"});
  }
  if constexpr (std::is_same_v<T, u32>) {
    append(base, {
      {.name = "atomic_inc", .cuda = "atomicInc({0}, {1})", .family = "atomic_wrap", .eval = [](T old, T b) { return old >= b ? 0 : old + 1; }, .commutes = SameOperands, .algebra = "inc", .next = "old >= b ? 0 : old + 1"},
      {.name = "atomic_dec", .cuda = "atomicDec({0}, {1})", .family = "atomic_wrap", .eval = [](T old, T b) { return old == 0 || old > b ? b : old - 1; }, .commutes = SameOperands, .algebra = "dec", .next = "old == 0 || old > b ? b : old - 1"},
    });
  }
  if constexpr (std::is_unsigned_v<T>) {
    append(base, {
      {.name = "atomic_set_own", .cuda = "atomicOr({0}, {1}) & {1}", .family = "atomic_logic", .eval = [](T old, T b) { return T(old | b); }, .commutes = OwnBits, .algebra = "own"},
      {.name = "atomic_flip_own", .cuda = "atomicXor({0}, {1}) & {1}", .family = "atomic_logic", .eval = [](T old, T b) { return T(old ^ b); }, .commutes = OwnBits, .algebra = "own"},
      {.name = "atomic_clear_own", .cuda = "atomicAnd({0}, ~{1}) & {1}", .family = "atomic_logic", .eval = [](T old, T b) { return T(old & ~b); }, .commutes = OwnBits, .algebra = "own"},
      {.name = "atomic_mul", .eval = [](T old, T b) { return T(old * b); }, .commutes = Always, .algebra = "mul", .next = "old * b"},
    });
  }
  // clang-format on
  for (Operation& row : base) {
    row.effect = Effect::Atomic;
    row.feature = Feature::Atomic;
    if (row.family.empty()) row.family = row.name;
    const bool native = !row.cuda.empty();
    if (native) rows.push_back(row);
    if (native && !row.next.empty()) rows.push_back(with_ledger(row));
    if (std::is_unsigned_v<T> && row.commutes == Always) rows.push_back(as_retry_loop(row));
  }
}

/// Small whole numbers are added to one that starts above zero. No sum is then rounded, in any order.
template <class F>
Operation float_sum(u32 arch) {
  return {.name = "atomic_add",
          .cuda = "atomicAdd({0}, {1})",
          .feature = Feature::Atomic,
          .family = "atomic_float",
          .arch = arch,
          .eval = [](F old, F b) { return old + b; },
          .effect = Effect::Atomic,
          .commutes = Commutes::Always,
          .algebra = "float_add",
          .exact =
              [](F old, F b) {
                return old >= 1 && old < 0x1p23 && old == std::floor(old) && b >= 0 && b < 256 && b == std::floor(b);
              },
          .start = to_bits(F{3})};
}

}  // namespace

void add_atomic_rows(Rows& rows) {
  add_type<i32>(rows);
  add_type<u32>(rows);
  add_type<i64>(rows);
  add_type<u64>(rows);
  append(rows, {float_sum<float>(0), float_sum<double>(60)});
}

}  // namespace warpsmith
