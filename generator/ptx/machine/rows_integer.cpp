// Integer arithmetic, logic, bit fields and packed integers.
#include <algorithm>
#include <limits>

#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

template <class T>
using Unsigned = std::make_unsigned_t<T>;

/// The full product, which 128 bits hold for every type.
template <class T>
u128 product(T a, T b) {
  return u128(a) * u128(b);
}

template <class T>
T high_product(T a, T b) {
  return T(product(a, b) >> kBits<T>);
}

template <class T>
u64 product24(T a, T b) {
  return u64(product(T(T(u32(a) << 8) >> 8), T(T(u32(b) << 8) >> 8)));
}

i32 saturate(i64 value) { return i32(std::clamp<i64>(value, INT32_MIN, INT32_MAX)); }
u64 ones(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

/// Element `index` of a word of `Width`-bit elements, which are signed if T is.
template <class T, u32 Width>
i32 element(u32 word, u32 index) {
  return i32(T(word << (32 - Width - (Width * index))) >> (32 - Width));
}

template <class T>
T extract_field(T a, u32 position, u32 length) {
  if (length == 0) return 0;
  const u32 present = position >= kBits<T> ? 0 : std::min(length, kBits<T> - position);
  const bool sign = std::is_signed_v<T> && (u64(a) >> std::min(position + length - 1, kBits<T> - 1) & 1) != 0;
  return T((u64(a) >> (position % 64) & ones(present)) | (sign ? ~ones(present) : 0));
}

template <class T>
u32 top_bit(T a) {
  return u32(std::bit_width(Unsigned<T>(i128{a} < 0 ? ~a : a))) - 1;
}

u32 permute(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (u32 byte = 0; byte < 4; ++byte) {
    const auto selector = u32(element<u32, 4>(selectors, byte));
    const auto chosen = u32(element<u32, 8>((selector & 4) != 0 ? b : a, selector & 3));
    result |= ((selector & 8) == 0 ? chosen : (chosen >> 7) * 0xff) << (8 * byte);
  }
  return result;
}

/// A mode of `prmt`. Its meaning gives the source of a byte, from the byte's index and the selector.
template <class Source>
void add_permutation(Table& table, const std::string& mode, Source /*stateless*/) {
  row(table, "prmt.b32." + mode, [](u32 a, u32 b, u32 selector) {
    u32 selectors = 0;
    for (u32 byte = 0; byte < 4; ++byte) selectors |= (Source{}(byte, selector & 3) & 7) << (4 * byte);
    return permute(a, b, selectors);
  });
}

u32 find_set_bit(u32 mask, u32 base, i32 offset) {
  const u32 start = 1U << (base & 31);
  u32 candidates = mask & (offset > 0 ? -start : (offset == 0 ? start : start | (start - 1)));
  auto nearest = [&] { return offset > 0 ? candidates & -candidates : std::bit_floor(candidates); };
  for (i64 n = std::abs(i64{offset}); n > 1 && candidates != 0; --n) candidates ^= nearest();
  return top_bit(nearest());
}

template <class T, u32 Width>
u32 pack_saturated(i32 a, i32 b, u32 rest) {
  const i64 most = i64(ones(Width - (std::is_signed_v<T> ? 1 : 0)));
  auto field = [&](i64 value) { return u64(std::clamp(value, std::is_signed_v<T> ? ~most : 0, most)) & ones(Width); };
  return u32(u64{rest} << (2 * Width) | field(a) << Width | field(b));
}

template <u32 Width>
void add_packing(Table& table) {
  each_type<Int<u32, i32>>([&]<class T>(const std::string& type) {
    const std::string name = "cvt.pack" + type.substr(0, 2) + std::to_string(Width) + ".s32";
    if constexpr (Width == 16) {
      row(table, name + ".sat", [](i32 a, i32 b) { return pack_saturated<T, Width>(a, b, 0); });
    } else {
      row(table, name + ".b32.sat", [](i32 a, i32 b, u32 c) { return pack_saturated<T, Width>(a, b, c); });
    }
  });
}

u32 look_up(u32 a, u32 b, u32 c, u32 truth) {
  auto choose = [](u32 by, u32 set, u32 clear) { return (by & set) | (~by & clear); };
  auto by_c = [&](u32 at) { return choose(c, -(truth >> (at + 1) & 1), -(truth >> at & 1)); };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}

/// `p` says whether the result is not zero, combined with another predicate.
template <class Combination>
void look_up_and_test(Thread& t, const Instruction& i) {
  auto word = [&](size_t n) { return t.get<u32>(i.slots[n]); };
  const u32 result = look_up(word(2), word(3), word(4), word(5));
  t.set(i.slots[1], Combination{}(result != 0, t.get<bool>(i.slots[6])));
  t.set(i.slots[0], result);
}

u64 joined(u32 low, u32 high) { return u64{high} << 32 | low; }

template <class T>
T extend(T a, u32 bits) {
  return bits == 0 ? 0 : T(T(u32(a) << (32 - bits)) >> (32 - bits));
}

enum class Carried : u8 { Add, Subtract, Low, High };

/// The instructions of extended precision. A subtraction adds the complement, so it sets the flag if it does not
/// borrow. The ISA has it the other way round, which is the same within a chain of subtractions. But NVVM's own
/// 128-bit division reads that flag with `addc`, and needs what a GPU does.
template <class T, Carried Kind, bool In, bool Out>
void with_carry(Thread& t, const Instruction& i) {
  const T a = t.get<T>(i.slots[1]);
  const T b = t.get<T>(i.slots[2]);
  const u128 flag = (In ? t.carry : Kind == Carried::Subtract) ? 1 : 0;
  const u128 left =
      Unsigned<T>(Kind == Carried::Low ? T(product(a, b)) : (Kind == Carried::High ? high_product(a, b) : a));
  const auto right = t.get<Unsigned<T>>(i.slots[Kind >= Carried::Low ? 3 : 2]);
  const u128 exact = left + (Kind == Carried::Subtract ? ~right : right) + flag;
  t.set(i.slots[0], T(exact));
  if (Out) t.carry = exact >> kBits<T> != 0;
}

template <Carried Kind>
void add_carries(Table& table, const std::string& stem, const std::string& half) {
  each_type<LongIntTypes>([&]<class T>(const std::string& type) {
    const char* form = Kind >= Carried::Low ? "daaa" : "daa";
    table[stem + half + ".cc" + type] = {form, with_carry<T, Kind, false, true>};
    table[stem + "c" + half + type] = {form, with_carry<T, Kind, true, false>};
    table[stem + "c" + half + ".cc" + type] = {form, with_carry<T, Kind, true, true>};
  });
}

/// Applies `meaning` to each pair of elements, and packs the results.
template <class T, u32 Width>
u32 each_element(u32 a, u32 b, const auto& meaning) {
  u32 result = 0;
  for (u32 n = 0; n < 32 / Width; ++n)
    result |= (u32(meaning(element<T, Width>(a, n), element<T, Width>(b, n))) & u32(ones(Width))) << (Width * n);
  return result;
}

template <class Meaning>
void add_halves(Table& table, const std::string& name, Meaning /*stateless*/, const std::string& suffix = "") {
  row(table, name + ".u16x2" + suffix, [](u32 a, u32 b) { return each_element<u32, 16>(a, b, Meaning{}); });
  row(table, name + ".s16x2" + suffix, [](u32 a, u32 b) { return each_element<i32, 16>(a, b, Meaning{}); });
}

/// A SIMD video instruction with its default selectors, on operands that are all signed or all unsigned.
template <u32 Width, class Meaning>
void add_video(Table& table, const std::string& stem, Meaning /*stateless*/) {
  each_type<Int<u32, i32>>([&]<class T>(const std::string& type) {
    const std::string name = stem + std::to_string(32 / Width) + type + type + type;
    row(table, name, [](u32 a, u32 b, u32 /*merged*/) { return each_element<T, Width>(a, b, Meaning{}); });
    row(table, name + ".sat", [](u32 a, u32 b, u32 /*merged*/) {
      constexpr i32 least = std::is_signed_v<T> ? -(1 << (Width - 1)) : 0;
      return each_element<T, Width>(
          a, b, [](i32 x, i32 y) { return std::clamp(Meaning{}(x, y), i32{least}, least + (1 << Width) - 1); });
    });
    row(table, name + ".add", [](u32 a, u32 b, u32 sum) {
      for (u32 n = 0; n < 32 / Width; ++n) sum += u32(Meaning{}(element<T, Width>(a, n), element<T, Width>(b, n)));
      return sum;
    });
  });
}

/// Each element becomes 1 or 0.
template <u32 Width, class Test>
void add_video_comparison(Table& table, const std::string& relation, Test /*stateless*/) {
  each_type<Int<u32, i32>>([&]<class T>(const std::string& type) {
    row(table, "vset" + std::to_string(32 / Width) + type + type + relation, [](u32 a, u32 b, u32 /*merged*/) {
      return each_element<T, Width>(a, b, [](i32 x, i32 y) { return Test{}(x, y) ? 1 : 0; });
    });
  });
}

/// The sum of the products of a's elements with b's bytes from `First` on.
template <u32 Width, u32 First>
void add_dot_products(Table& table, const std::string& name) {
  each_type<Int<u32, i32>>([&]<class A>(const std::string& a_type) {
    rows<Int<u32, i32>>(table, name + a_type, []<class B>(u32 a, B b, u32 sum) {
      for (u32 n = 0; n < 32 / Width; ++n) sum += u32(element<A, Width>(a, n) * element<B, 8>(u32(b), First + n));
      return sum;
    });
  });
}

// clang-format off
void add_arithmetic(Table& t) {
  using Signed = Int<i16, i32, i64>;
  using Words = Int<u32, i32>;
  using Short = Int<u16, u32, i16, i32>;
  rows<IntTypes>(t, "add", []<class T>(T a, T b) { return T(u64(a) + u64(b)); });
  rows<IntTypes>(t, "sub", []<class T>(T a, T b) { return T(u64(a) - u64(b)); });
  rows<IntTypes>(t, "mul.lo", []<class T>(T a, T b) { return T(product(a, b)); });
  rows<IntTypes>(t, "mul.hi", []<class T>(T a, T b) { return high_product(a, b); });
  rows<Short>(t, "mul.wide", []<class T>(T a, T b) { return u64(product(a, b)); });
  rows<IntTypes>(t, "mad.lo", []<class T>(T a, T b, T c) { return T(product(a, b) + u64(c)); });
  rows<IntTypes>(t, "mad.hi", []<class T>(T a, T b, T c) { return T(u64(high_product(a, b)) + u64(c)); });
  rows<Short>(t, "mad.wide", []<class T>(T a, T b, u64 c) { return u64(product(a, b)) + c; });
  rows<Words>(t, "mul24.lo", []<class T>(T a, T b) { return T(product24(a, b)); });
  rows<Words>(t, "mul24.hi", []<class T>(T a, T b) { return T(product24(a, b) >> 16); });
  rows<Words>(t, "mad24.lo", []<class T>(T a, T b, u32 c) { return T(product24(a, b) + c); });
  rows<Words>(t, "mad24.hi", []<class T>(T a, T b, u32 c) { return T((product24(a, b) >> 16) + c); });
  rows<IntTypes>(t, "sad", []<class T>(T a, T b, T c) { return T(u64(c) + u64(std::max(a, b)) - u64(std::min(a, b))); });
  // A division by zero gives some value and no fault, so the optimizer may run one whose result it does not use.
  rows<IntTypes>(t, "div", []<class T>(T a, T b) { return b == 0 ? T(-1) : T(i128{a} / b); });
  rows<IntTypes>(t, "rem", []<class T>(T a, T b) { return b == 0 ? T(-1) : T(i128{a} % b); });
  rows<Signed>(t, "neg", []<class T>(T a) { return T(-u64(a)); });
  rows<Signed>(t, "abs", []<class T>(T a) { return a < 0 ? T(-u64(a)) : a; });
  rows<IntTypes>(t, "min", []<class T>(T a, T b) { return std::min(a, b); });
  rows<IntTypes>(t, "max", []<class T>(T a, T b) { return std::max(a, b); });
  row(t, "min.s32.relu", [](i32 a, i32 b) { return std::max(std::min(a, b), 0); });
  row(t, "max.s32.relu", [](i32 a, i32 b) { return std::max({a, b, 0}); });
  row(t, "add.s32.sat", [](i32 a, i32 b) { return saturate(i64{a} + b); });
  row(t, "sub.s32.sat", [](i32 a, i32 b) { return saturate(i64{a} - b); });
  row(t, "mad.hi.s32.sat", [](i32 a, i32 b, i32 c) { return saturate(i64{high_product(a, b)} + c); });
  row(t, "mad24.hi.s32.sat", [](i32 a, i32 b, i32 c) { return saturate((i64(product24(a, b)) >> 16) + c); });
  add_carries<Carried::Add>(t, "add", "");
  add_carries<Carried::Subtract>(t, "sub", "");
  add_carries<Carried::Low>(t, "mad", ".lo");
  add_carries<Carried::High>(t, "mad", ".hi");
}

void add_logic(Table& t) {
  using Long = Bit<u32, u64>;
  rows<BitTypes, Predicate>(t, "and", []<class T>(T a, T b) { return T(u64(a) & u64(b)); });
  rows<BitTypes, Predicate>(t, "or", []<class T>(T a, T b) { return T(u64(a) | u64(b)); });
  rows<BitTypes, Predicate>(t, "xor", []<class T>(T a, T b) { return T(u64(a) ^ u64(b)); });
  rows<BitTypes>(t, "not", []<class T>(T a) { return T(~a); });
  rows<BitTypes>(t, "cnot", []<class T>(T a) { return T(a == 0); });
  row(t, "not.pred", [](bool a) { return !a; });
  row(t, "lop3.b32", [](u32 a, u32 b, u32 c, u32 truth) { return look_up(a, b, c, truth); });
    t["lop3.and.b32"] = {"paaaaa", look_up_and_test<std::logical_and<>>};
  t["lop3.or.b32"] = {"paaaaa", look_up_and_test<std::logical_or<>>};
rows<BitTypes>(t, "shl", []<class T>(T a, u32 n) { return T(u128{a} << std::min(n, kBits<T>)); });
  rows<BitTypes, IntTypes>(t, "shr", []<class T>(T a, u32 n) { return T(i128{a} >> std::min(n, kBits<T>)); });
  row(t, "shf.l.wrap.b32", [](u32 a, u32 b, u32 n) { return u32(joined(a, b) << (n & 31) >> 32); });
  row(t, "shf.r.wrap.b32", [](u32 a, u32 b, u32 n) { return u32(joined(a, b) >> (n & 31)); });
  row(t, "shf.l.clamp.b32", [](u32 a, u32 b, u32 n) { return u32(joined(a, b) << std::min(n, 32U) >> 32); });
  row(t, "shf.r.clamp.b32", [](u32 a, u32 b, u32 n) { return u32(joined(a, b) >> std::min(n, 32U)); });
  row(t, "prmt.b32", [](u32 a, u32 b, u32 c) { return permute(a, b, c); });
  add_permutation(t, "f4e", [](u32 byte, u32 s) { return s + byte; });
  add_permutation(t, "b4e", [](u32 byte, u32 s) { return s - byte; });
  add_permutation(t, "rc8", [](u32 /*byte*/, u32 s) { return s; });
  add_permutation(t, "ecl", [](u32 byte, u32 s) { return std::max(byte, s); });
  add_permutation(t, "ecr", [](u32 byte, u32 s) { return std::min(byte, s); });
  add_permutation(t, "rc16", [](u32 byte, u32 s) { return (2 * (s & 1)) + (byte & 1); });
  row(t, "fns.b32", [](u32 mask, u32 base, i32 offset) { return find_set_bit(mask, base, offset); });
  rows<Long>(t, "popc", []<class T>(T a) { return std::popcount(a); });
  rows<Long>(t, "clz", []<class T>(T a) { return std::countl_zero(a); });
  rows<Long>(t, "brev", []<class T>(T a) {
    T reversed = 0;
    for (u32 n = 0; n < kBits<T>; ++n) reversed = reversed << 1 | (a >> n & 1);
    return reversed;
  });
  rows<LongIntTypes>(t, "bfind", []<class T>(T a) { return top_bit(a); });
  rows<LongIntTypes>(t, "bfind.shiftamt", []<class T>(T a) { return top_bit(a) == ~0U ? ~0U : kBits<T> - 1 - top_bit(a); });
  rows<LongIntTypes>(t, "bfe", []<class T>(T a, u8 position, u8 length) { return extract_field(a, position, length); });
  rows<Long>(t, "bfi", []<class T>(T field, T base, u8 position, u8 length) {
    return position >= kBits<T> ? base : T((base & ~(ones(length) << position)) | (field & ones(length)) << position);
  });
  rows<Int<u32, i32>>(t, "szext.wrap", []<class T>(T a, u32 n) { return extend(a, n & 31); });
  rows<Int<u32, i32>>(t, "szext.clamp", []<class T>(T a, u32 n) { return extend(a, std::min(n, 32U)); });
  row(t, "bmsk.wrap.b32", [](u32 position, u32 length) { return u32(ones(length & 31) << (position & 31)); });
  row(t, "bmsk.clamp.b32", [](u32 position, u32 length) { return u32(ones(length) << std::min(position, 32U)); });
}

void add_packed(Table& t) {
  const auto sum = [](i32 a, i32 b) { return a + b; };
  const auto least = [](i32 a, i32 b) { return std::min(a, b); };
  const auto most = [](i32 a, i32 b) { return std::max(a, b); };
  add_halves(t, "add", sum);
  add_halves(t, "min", least);
  add_halves(t, "max", most);
  add_halves(t, "min", [](i32 a, i32 b) { return std::max(std::min(a, b), 0); }, ".relu");
  add_halves(t, "max", [](i32 a, i32 b) { return std::max({a, b, 0}); }, ".relu");
  auto video = [&](const char* stem, auto meaning) {
    add_video<16>(t, stem, meaning);
    add_video<8>(t, stem, meaning);
  };
  video("vadd", sum);
  video("vsub", [](i32 a, i32 b) { return a - b; });
  video("vabsdiff", [](i32 a, i32 b) { return std::abs(a - b); });
  video("vmin", least);
  video("vmax", most);
  video("vavrg", [](i32 a, i32 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; });
  auto compare = [&](const char* relation, auto test) {
    add_video_comparison<16>(t, relation, test);
    add_video_comparison<8>(t, relation, test);
  };
  compare(".eq", std::equal_to{});
  compare(".ne", std::not_equal_to{});
  compare(".lt", std::less{});
  compare(".le", std::less_equal{});
  compare(".gt", std::greater{});
  compare(".ge", std::greater_equal{});
  add_packing<16>(t);
  add_packing<8>(t);
  add_packing<4>(t);
  add_packing<2>(t);
  add_dot_products<8, 0>(t, "dp4a");
  add_dot_products<16, 0>(t, "dp2a.lo");
  add_dot_products<16, 2>(t, "dp2a.hi");
}
// clang-format on

}  // namespace

void add_integer_rows(Table& table) {
  add_arithmetic(table);
  add_logic(table);
  add_packed(table);
}

}  // namespace warpsmith::ptx
