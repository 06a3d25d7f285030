// Moves, conversions, comparisons and selections.
#include <algorithm>
#include <cmath>

#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

using AllIntTypes = Int<u8, u16, u32, u64, i8, i16, i32, i64>;

/// Also packs a vector into a register, and unpacks one.
template <class T>
void move(Thread& t, const Instruction& i) {
  if (i.operands == 2) return t.set(i.slots[0], t.get<T>(i.slots[1]));
  const u32 parts = i.operands - 1U;
  if ((parts != 2 && parts != 4) || (i.results != 1 && i.results != parts)) throw Unsupported("mov of such vectors");
  const u32 width = kBits<T> / parts;
  const u64 mask = (u64{1} << width) - 1;
  u64 whole = i.results == 1 ? 0 : t.get<u64>(i.slots[parts]);
  for (u32 n = 0; n < parts; ++n) {
    if (i.results == 1) {
      whole |= (t.get<u64>(i.slots[n + 1]) & mask) << (n * width);
    } else {
      t.set(i.slots[n], whole >> (n * width) & mask);
    }
  }
  if (i.results == 1) t.set(i.slots[0], whole);
}

template <class T, class From>
T clamp_to(From value) {
  return T(std::clamp<From>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

/// In conversions, `.ftz` is only about single precision.
template <Format F>
Exact read(const Thread& t, const Instruction& i, size_t operand) {
  return value_of(F, F.operand(t.get<u64>(i.slots[operand]), i.modifiers.flush && F.bits() == 32));
}

u64 convert(Format to, Exact value, const Modifiers& m) {
  const u64 rounded = round_to(to, m.integral ? round_to_whole(value, m.rounding) : value, m.rounding);
  return clamped(to, to.result(rounded, m.flush && to.bits() == 32, m.saturate), m);
}

template <class To, class From>
void int_to_int(Thread& t, const Instruction& i) {
  const From value = t.get<From>(i.slots[1]);
  t.set(i.slots[0], i.modifiers.saturate ? clamp_to<To>(i128{value}) : To(value));
}

template <Format To, class From>
void int_to_float(Thread& t, const Instruction& i) {
  t.set(i.slots[0], convert(To, Exact(t.get<From>(i.slots[1])), i.modifiers));
}

template <class To, Format From>
void float_to_int(Thread& t, const Instruction& i) {
  const Exact value = round_to_whole(read<From>(t, i, 1), i.modifiers.rounding);
  const auto from_nan = To(From.bits() == 64 || kBits<To> == 64 ? u64{1} << (kBits<To> - 1) : 0);
  t.set(i.slots[0], std::isnan(value) ? from_nan : clamp_to<To>(value));
}

template <Format To, Format From>
void float_to_float(Thread& t, const Instruction& i) {
  t.set(i.slots[0], convert(To, read<From>(t, i, 1), i.modifiers));
}

template <Format To>
void floats_to_pair(Thread& t, const Instruction& i) {
  t.set(i.slots[0],
        convert(To, read<kSingle>(t, i, 1), i.modifiers) << 16 | convert(To, read<kSingle>(t, i, 2), i.modifiers));
}

void single_to_tensor_float(Thread& t, const Instruction& i) {
  t.set(i.slots[0], convert(kTensorFloat, read<kSingle>(t, i, 1), i.modifiers) << (32 - kTensorFloat.bits()));
}

void add_conversions(Table& table) {
  constexpr unsigned takes = kRounding | kFlush | kSaturate;
  each_type<AllIntTypes>([&]<class T>(const std::string& type) {
    each_type<AllIntTypes>([&]<class From>(const std::string& from) {
      table["cvt" + type + from] = {"da", int_to_int<T, From>, kSaturate};
    });
    each_format([&]<Format F>(const std::string& format) {
      table["cvt" + format + type] = {"da", int_to_float<F, T>, takes};
      table["cvt" + type + format] = {"da", float_to_int<T, F>, takes};
    });
  });
  each_format([&]<Format To>(const std::string& to) {
    each_format([&]<Format From>(const std::string& from) {
      table["cvt" + to + from] = {"da", float_to_float<To, From>, takes | kClamp};
    });
  });
  table["cvt.f16x2.f32"] = {"daa", floats_to_pair<kHalf>, kRounding | kClamp};
  table["cvt.bf16x2.f32"] = {"daa", floats_to_pair<kBrainFloat>, kRounding | kClamp};
  table["cvt.tf32.f32"] = {"da", single_to_tensor_float, kRounding | kClamp};
}

template <class T>
Relation relation(T a, T b) {
  if (a == b) return kEqual;
  return a < b ? kLess : (a > b ? kGreater : kUnordered);
}

/// Compares the operand at `first` with the next.
using Compare = Relation (*)(const Thread&, const Instruction&, size_t first);

template <class T>
Relation compare_ints(const Thread& t, const Instruction& i, size_t first) {
  return relation(t.get<T>(i.slots[first]), t.get<T>(i.slots[first + 1]));
}

template <Format F, u32 Shift = 0>
Relation compare_floats(const Thread& t, const Instruction& i, size_t first) {
  auto operand = [&](size_t n) { return value_of(F, F.operand(t.get<u64>(i.slots[n]) >> Shift, i.modifiers.flush)); };
  return relation(operand(first), operand(first + 1));
}

bool combined(const Thread& t, const Instruction& i, bool holds) {
  if (i.modifiers.combine == Combine::None) return holds;
  const bool other = t.get<bool>(i.slots[i.operands - 1]) != i.operand_negated;
  if (i.modifiers.combine == Combine::Xor) return holds != other;
  return i.modifiers.combine == Combine::And ? holds && other : holds || other;
}

template <Compare How>
void set_predicates(Thread& t, const Instruction& i) {
  const bool holds = (How(t, i, 2) & i.modifiers.comparison) != 0;
  const bool second = combined(t, i, !holds);
  t.set(i.slots[0], combined(t, i, holds));
  t.set(i.slots[1], second);
}

template <Compare How, u64 True>
void set_value(Thread& t, const Instruction& i) {
  t.set(i.slots[0], combined(t, i, (How(t, i, 1) & i.modifiers.comparison) != 0) ? True : 0);
}

/// For the low and the high half.
template <Format F>
std::array<bool, 2> compare_pairs(const Thread& t, const Instruction& i, size_t first) {
  return {combined(t, i, (compare_floats<F>(t, i, first) & i.modifiers.comparison) != 0),
          combined(t, i, (compare_floats<F, 16>(t, i, first) & i.modifiers.comparison) != 0)};
}

template <Format F, u64 True>
void set_pair(Thread& t, const Instruction& i) {
  const auto [low, high] = compare_pairs<F>(t, i, 1);
  t.set(i.slots[0], (low ? True : 0) | (high ? True << 16 : 0));
}

template <Format F>
void add_pair_comparisons(Table& table, const std::string& type) {
  constexpr unsigned takes = kComparison | kFlush;
  table["set.u32" + type] = table["set.s32" + type] = {"daa", set_pair<F, 0xffff>, takes};
  table["set" + type + type] = {"daa", set_pair<F, F.one()>, takes};
  table["setp" + type] = {"paa",
                          [](Thread& t, const Instruction& i) {
                            const auto [low, high] = compare_pairs<F>(t, i, 2);
                            t.set(i.slots[0], low);
                            t.set(i.slots[1], high);
                          },
                          takes};
}

template <class T>
void select_by_single(Thread& t, const Instruction& i) {
  t.set(i.slots[0], t.get<T>(i.slots[read<kSingle>(t, i, 3) >= 0 ? 1 : 2]));
}

template <Compare How>
void add_comparison(Table& table, const std::string& type, unsigned takes) {
  table["setp" + type] = {"paa", set_predicates<How>, takes};
  for (const char* result : {"set.u16", "set.s16", "set.u32", "set.s32"})
    table[result + type] = {"daa", set_value<How, 0xffffffff>, takes};
  table["set.f32" + type] = {"daa", set_value<How, kSingle.one()>, takes};
  table["set.f16" + type] = {"daa", set_value<How, kHalf.one()>, takes};
  table["set.bf16" + type] = {"daa", set_value<How, kBrainFloat.one()>, takes};
}

}  // namespace

void add_conversion_rows(Table& table) {
  each_type<BitTypes>([&]<class T>(const std::string& type) { table["mov" + type] = {"DA", move<T>}; });
  rows<IntTypes, FloatBits, Predicate>(table, "mov", []<class T>(T a) { return a; });
  add_conversions(table);

  each_type<BitTypes, IntTypes>(
      [&]<class T>(const std::string& type) { add_comparison<compare_ints<T>>(table, type, kComparison); });
  each_format(
      [&]<Format F>(const std::string& type) { add_comparison<compare_floats<F>>(table, type, kComparison | kFlush); });
  add_pair_comparisons<kHalf>(table, ".f16x2");
  add_pair_comparisons<kBrainFloat>(table, ".bf16x2");
  rows<BitTypes, IntTypes, FloatBits>(table, "selp", []<class T>(T a, T b, bool c) { return c ? a : b; });
  rows<BitTypes, IntTypes, FloatBits>(table, "slct", []<class T>(T a, T b, i32 c) { return c >= 0 ? a : b; }, ".s32");
  each_type<BitTypes, IntTypes, FloatBits>(
      [&]<class T>(const std::string& type) { table["slct" + type + ".f32"] = {"daaa", select_by_single<T>, kFlush}; });
}

}  // namespace warpsmith::ptx
