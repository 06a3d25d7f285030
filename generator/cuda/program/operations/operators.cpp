// The operators of C++, min, max and abs. As in C++, narrow integers are widened before any arithmetic.
#include <limits>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <class T>
bool divisible(T a, T b) {
  return b != 0 && !(std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == T(-1));
}

template <class T>
void add_integer(Rows& rows) {
  using U = std::make_unsigned_t<T>;
  constexpr bool is_signed = std::is_signed_v<T>;
  constexpr u32 bits = sizeof(T) * 8;
  const std::string t = "(" + cuda_name<T>() + ")";
  const std::string u = "(" + cuda_name<U>() + ")";
  const std::string amount = "({1} & " + std::to_string(bits - 1) + ")";
  // Unsigned arithmetic wraps by itself, so it needs neither a guard nor a condition.
  auto wrapped = [&](const std::string& text) { return is_signed ? t + "(" + text + ")" : ""; };
  auto if_signed = [](const Meaning& condition) { return is_signed ? condition : Meaning{}; };
  const std::string no_quotient =
      is_signed ? "{1} == 0 || ({1} == -1 && " + u + "{0} == " + u + "1 << " + std::to_string(bits - 1) + ")"
                : "{1} == 0";
  // clang-format off
  append(rows, {
    {.name = "add", .cuda = "{0} + {1}", .guarded = wrapped(u + "{0} + " + u + "{1}"),
     .eval = [](T a, T b) { return T(U(a) + U(b)); },
     .defined = if_signed([](T a, T b) { return !__builtin_add_overflow(a, b, &a); })},
    {.name = "sub", .cuda = "{0} - {1}", .guarded = wrapped(u + "{0} - " + u + "{1}"), .family = "add",
     .eval = [](T a, T b) { return T(U(a) - U(b)); },
     .defined = if_signed([](T a, T b) { return !__builtin_sub_overflow(a, b, &a); })},
    {.name = "neg", .cuda = "-{0}", .guarded = wrapped("-" + u + "{0}"),
     .eval = [](T a) { return T(-U(a)); },
     .defined = if_signed([](T a) { return a != std::numeric_limits<T>::min(); })},
    {.name = "mul", .cuda = "{0} * {1}", .guarded = wrapped(u + "{0} * " + u + "{1}"),
     .eval = [](T a, T b) { return T(U(a) * U(b)); },
     .defined = if_signed([](T a, T b) { return !__builtin_mul_overflow(a, b, &a); })},
    {.name = "div", .cuda = "{0} / {1}", .guarded = no_quotient + " ? {0} : {0} / {1}", .feature = Feature::Division,
     .eval = [](T a, T b) { return divisible(a, b) ? T(a / b) : a; },
     .defined = [](T a, T b) { return divisible(a, b); }},
    {.name = "rem", .cuda = "{0} % {1}", .guarded = no_quotient + " ? {0} : {0} % {1}", .feature = Feature::Division,
     .family = "div",
     .eval = [](T a, T b) { return divisible(a, b) ? T(a % b) : a; },
     .defined = [](T a, T b) { return divisible(a, b); }},
    {.name = "and", .cuda = "{0} & {1}", .feature = Feature::Logic, .family = "logic", .eval = [](T a, T b) { return T(a & b); }},
    {.name = "or", .cuda = "{0} | {1}", .feature = Feature::Logic, .family = "logic", .eval = [](T a, T b) { return T(a | b); }},
    {.name = "xor", .cuda = "{0} ^ {1}", .feature = Feature::Logic, .family = "logic", .eval = [](T a, T b) { return T(a ^ b); }},
    {.name = "not", .cuda = "~{0}", .feature = Feature::Logic, .family = "logic", .eval = [](T a) { return T(~a); }},
    // Kernels are C++17, where a signed left shift must start non-negative and must not overflow.
    {.name = "shl", .cuda = "{0} << {1}", .guarded = is_signed ? wrapped(u + "{0} << " + amount) : "{0} << " + amount,
     .feature = Feature::Shift,
     .eval = [](T a, u32 n) { return T(U(a) << (n % bits)); },
     .defined = [](T a, u32 n) { return n < bits && (!is_signed || U(a) <= U(std::numeric_limits<T>::max()) >> n); }},
    {.name = "shr", .cuda = "{0} >> {1}", .guarded = "{0} >> " + amount, .feature = Feature::Shift,
     .eval = [](T a, u32 n) { return T(a >> (n % bits)); },
     .defined = [](T, u32 n) { return n < bits; }},
  });
  if constexpr (bits <= 64) {
    append(rows, {
      {.name = "min", .cuda = "min({0}, {1})", .feature = Feature::MinMax, .family = "min_max", .eval = [](T a, T b) { return a < b ? a : b; }},
      {.name = "max", .cuda = "max({0}, {1})", .feature = Feature::MinMax, .family = "min_max", .eval = [](T a, T b) { return a < b ? b : a; }},
    });
  }
  if constexpr (bits <= 64 && is_signed) {
    rows.push_back(
      {.name = "abs", .cuda = "abs({0})", .guarded = "{0} < 0 ? " + wrapped("-" + u + "{0}") + " : {0}",
       .feature = Feature::MinMax,
       .eval = [](T a) { return a < 0 ? T(-U(a)) : a; },
       .defined = [](T a) { return a != std::numeric_limits<T>::min(); }});
  }
  // clang-format on
}

template <class T>
void add_comparisons(Rows& rows) {
  auto row = [&](const char* name, const std::string& sign, const Meaning& eval) {
    rows.push_back({.name = name,
                    .cuda = "{0} " + sign + " {1}",
                    .feature = Feature::Compare,
                    .family = std::is_integral_v<T> ? "compare" : "float_compare",
                    .eval = eval});
  };
  row("eq", "==", [](T a, T b) { return a == b; });
  row("ne", "!=", [](T a, T b) { return a != b; });
  row("lt", "<", [](T a, T b) { return a < b; });
  row("le", "<=", [](T a, T b) { return a <= b; });
  row("gt", ">", [](T a, T b) { return a > b; });
  row("ge", ">=", [](T a, T b) { return a >= b; });
}

template <class... T>
void add_integers(Rows& rows) {
  (add_integer<T>(rows), ...);
  (add_comparisons<T>(rows), ...);
}

}  // namespace

void add_operator_rows(Rows& rows) {
  add_integers<i32, u32, i64, u64, i128, u128>(rows);
  add_comparisons<float>(rows);
  add_comparisons<double>(rows);
  // The reference evaluates both sides of && and ||. Operands have no effects, so that only makes it stricter.
  // clang-format off
  append(rows, {
    {.name = "and", .cuda = "{0} && {1}", .feature = Feature::Compare, .family = "predicate", .eval = [](bool a, bool b) { return a && b; }},
    {.name = "or", .cuda = "{0} || {1}", .feature = Feature::Compare, .family = "predicate", .eval = [](bool a, bool b) { return a || b; }},
    {.name = "xor", .cuda = "{0} != {1}", .feature = Feature::Compare, .family = "predicate", .eval = [](bool a, bool b) { return a != b; }},
    {.name = "not", .cuda = "!{0}", .feature = Feature::Compare, .family = "predicate", .eval = [](bool a) { return !a; }},
  });
  // clang-format on
}

}  // namespace warpsmith
