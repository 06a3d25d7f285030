// CUDA's integer intrinsics on whole words.
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <class T>
T reverse_bits(T value) {
  T result = 0;
  for (size_t i = 0; i < sizeof(T) * 8; ++i, value >>= 1) result = (result << 1) | (value & 1);
  return result;
}

u32 permute_bytes(u32 low, u32 high, u32 selector) {
  const u64 bytes = (u64{high} << 32) | low;
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) result |= u32{u8(bytes >> (8 * ((selector >> (4 * i)) & 7)))} << (8 * i);
  return result;
}

u64 join(u32 low, u32 high) { return (u64{high} << 32) | low; }

/// The sum of products of the `A` lanes of `a` with the `B` lanes of `b`, from lane `first` of `b` on.
template <class A, class B>
u32 dot(u32 a, u32 b, u32 first) {
  u32 sum = 0;
  for (u32 i = 0; i < 4 / sizeof(A); ++i) sum += u32(A(a >> (8 * sizeof(A) * i)) * B(b >> (8 * (first + i))));
  return sum;
}

i32 wrapping_add(i32 a, i32 b) { return i32(u32(a) + u32(b)); }
bool sum_fits(i32 a, i32 b) { return !__builtin_add_overflow(a, b, &a); }

void add_three_input_rows(Rows& rows) {
  auto row = [&](const std::string& name, const Meaning& eval, const std::string& guarded = "") {
    const std::string operands = eval.params.size() == 2 ? "({0}, {1})" : "({0}, {1}, {2})";
    rows.push_back({.name = name,
                    .cuda = "__" + name + operands,
                    .guarded = guarded,
                    .feature = Feature::ThreeInput,
                    .family = "min_max",
                    .toolkit = 1200,
                    .eval = eval,
                    .defined = guarded.empty() ? Meaning{} : [](i32 a, i32 b, i32) { return sum_fits(a, b); }});
  };
  const std::string sum = "(int)((unsigned){0} + (unsigned){1})";
  row("vimax3_s32", [](i32 a, i32 b, i32 c) { return std::max({a, b, c}); });
  row("vimin3_s32", [](i32 a, i32 b, i32 c) { return std::min({a, b, c}); });
  row("vimax3_u32", [](u32 a, u32 b, u32 c) { return std::max({a, b, c}); });
  row("vimin3_u32", [](u32 a, u32 b, u32 c) { return std::min({a, b, c}); });
  row("vimax_s32_relu", [](i32 a, i32 b) { return std::max({a, b, 0}); });
  row("vimin_s32_relu", [](i32 a, i32 b) { return std::max(std::min(a, b), 0); });
  row("vimax3_s32_relu", [](i32 a, i32 b, i32 c) { return std::max({a, b, c, 0}); });
  row("vimin3_s32_relu", [](i32 a, i32 b, i32 c) { return std::max(std::min({a, b, c}), 0); });
  row("viaddmax_u32", [](u32 a, u32 b, u32 c) { return std::max(a + b, c); });
  row("viaddmin_u32", [](u32 a, u32 b, u32 c) { return std::min(a + b, c); });
  row("viaddmax_s32", [](i32 a, i32 b, i32 c) { return std::max(wrapping_add(a, b), c); }, "max(" + sum + ", {2})");
  row("viaddmin_s32", [](i32 a, i32 b, i32 c) { return std::min(wrapping_add(a, b), c); }, "min(" + sum + ", {2})");
  row(
      "viaddmax_s32_relu", [](i32 a, i32 b, i32 c) { return std::max({wrapping_add(a, b), c, 0}); },
      "__vimax_s32_relu(" + sum + ", {2})");
  row(
      "viaddmin_s32_relu", [](i32 a, i32 b, i32 c) { return std::max(std::min(wrapping_add(a, b), c), 0); },
      "__vimin_s32_relu(" + sum + ", {2})");
}

}  // namespace

void add_intrinsic_rows(Rows& rows) {
  using enum Feature;
  // clang-format off
  append(rows, {
    {.name = "mul_hi", .cuda = "__umulhi({0}, {1})", .feature = WideMultiply, .eval = [](u32 a, u32 b) { return u32(u64{a} * b >> 32); }},
    {.name = "mul_hi", .cuda = "__mulhi({0}, {1})", .feature = WideMultiply, .eval = [](i32 a, i32 b) { return i32(i64{a} * b >> 32); }},
    {.name = "mul_hi", .cuda = "__umul64hi({0}, {1})", .feature = WideMultiply, .eval = [](u64 a, u64 b) { return u64(u128{a} * b >> 64); }},
    {.name = "mul_hi", .cuda = "__mul64hi({0}, {1})", .feature = WideMultiply, .eval = [](i64 a, i64 b) { return i64(i128{a} * b >> 64); }},
    {.name = "mul24", .cuda = "__umul24({0}, {1})", .feature = WideMultiply, .eval = [](u32 a, u32 b) { return (a & 0xffffff) * (b & 0xffffff); }},
    {.name = "mul24", .cuda = "__mul24({0}, {1})", .feature = WideMultiply, .eval = [](i32 a, i32 b) { return i32(sign_extend(u32(a), 24) * sign_extend(u32(b), 24)); }},

    {.name = "popc", .cuda = "__popc({0})", .feature = BitCount, .eval = [](u32 a) { return std::popcount(a); }},
    {.name = "popc", .cuda = "__popcll({0})", .feature = BitCount, .eval = [](u64 a) { return std::popcount(a); }},
    {.name = "clz", .cuda = "__clz({0})", .feature = BitCount, .eval = [](i32 a) { return std::countl_zero(u32(a)); }},
    {.name = "clz", .cuda = "__clzll({0})", .feature = BitCount, .eval = [](i64 a) { return std::countl_zero(u64(a)); }},
    {.name = "ffs", .cuda = "__ffs({0})", .feature = BitCount, .eval = [](i32 a) { return a == 0 ? 0 : std::countr_zero(u32(a)) + 1; }},
    {.name = "ffs", .cuda = "__ffsll({0})", .feature = BitCount, .eval = [](i64 a) { return a == 0 ? 0 : std::countr_zero(u64(a)) + 1; }},
    {.name = "brev", .cuda = "__brev({0})", .feature = BitCount, .eval = [](u32 a) { return reverse_bits(a); }},
    {.name = "brev", .cuda = "__brevll({0})", .feature = BitCount, .eval = [](u64 a) { return reverse_bits(a); }},

    // The manual gives three bits of each selector nibble a meaning, and leaves the fourth open.
    {.name = "byte_perm", .cuda = "__byte_perm({0}, {1}, {2})", .guarded = "__byte_perm({0}, {1}, {2} & 0x7777u)", .feature = Permute, .family = "permute",
     .eval = [](u32 a, u32 b, u32 s) { return permute_bytes(a, b, s); }, .defined = [](u32, u32, u32 s) { return (s & 0x8888) == 0; }},
    {.name = "funnel_l", .cuda = "__funnelshift_l({0}, {1}, {2})", .feature = Permute, .family = "funnel", .eval = [](u32 a, u32 b, u32 n) { return u32(join(a, b) << (n & 31) >> 32); }},
    {.name = "funnel_r", .cuda = "__funnelshift_r({0}, {1}, {2})", .feature = Permute, .family = "funnel", .eval = [](u32 a, u32 b, u32 n) { return u32(join(a, b) >> (n & 31)); }},
    {.name = "funnel_lc", .cuda = "__funnelshift_lc({0}, {1}, {2})", .feature = Permute, .family = "funnel", .eval = [](u32 a, u32 b, u32 n) { return u32(join(a, b) << std::min(n, 32U) >> 32); }},
    {.name = "funnel_rc", .cuda = "__funnelshift_rc({0}, {1}, {2})", .feature = Permute, .family = "funnel", .eval = [](u32 a, u32 b, u32 n) { return u32(join(a, b) >> std::min(n, 32U)); }},

    {.name = "hadd", .cuda = "__hadd({0}, {1})", .feature = Average, .family = "average", .eval = [](i32 a, i32 b) { return i32((i64{a} + b) >> 1); }},
    {.name = "hadd", .cuda = "__uhadd({0}, {1})", .feature = Average, .family = "average", .eval = [](u32 a, u32 b) { return u32((u64{a} + b) >> 1); }},
    {.name = "rhadd", .cuda = "__rhadd({0}, {1})", .feature = Average, .family = "average", .eval = [](i32 a, i32 b) { return i32((i64{a} + b + 1) >> 1); }},
    {.name = "rhadd", .cuda = "__urhadd({0}, {1})", .feature = Average, .family = "average", .eval = [](u32 a, u32 b) { return u32((u64{a} + b + 1) >> 1); }},
    {.name = "sad", .cuda = "__sad({0}, {1}, {2})", .feature = Average, .eval = [](i32 a, i32 b, u32 c) { return u32(std::max(a, b)) - u32(std::min(a, b)) + c; }},
    {.name = "sad", .cuda = "__usad({0}, {1}, {2})", .feature = Average, .eval = [](u32 a, u32 b, u32 c) { return std::max(a, b) - std::min(a, b) + c; }},

    {.name = "dp4a", .cuda = "__dp4a({0}, {1}, {2})", .feature = DotProduct, .family = "dot", .arch = 61, .eval = [](u32 a, u32 b, u32 c) { return dot<u8, u8>(a, b, 0) + c; }},
    {.name = "dp4a", .cuda = "__dp4a({0}, {1}, {2})", .feature = DotProduct, .family = "dot", .arch = 61, .eval = [](i32 a, i32 b, i32 c) { return i32(dot<i8, i8>(u32(a), u32(b), 0) + u32(c)); }},
    {.name = "dp2a_lo", .cuda = "__dp2a_lo({0}, {1}, {2})", .feature = DotProduct, .family = "dot", .arch = 61, .eval = [](u32 a, u32 b, u32 c) { return dot<u16, u8>(a, b, 0) + c; }},
    {.name = "dp2a_lo", .cuda = "__dp2a_lo({0}, {1}, {2})", .feature = DotProduct, .family = "dot", .arch = 61, .eval = [](i32 a, i32 b, i32 c) { return i32(dot<i16, i8>(u32(a), u32(b), 0) + u32(c)); }},
    {.name = "dp2a_hi", .cuda = "__dp2a_hi({0}, {1}, {2})", .feature = DotProduct, .family = "dot", .arch = 61, .eval = [](u32 a, u32 b, u32 c) { return dot<u16, u8>(a, b, 2) + c; }},
    {.name = "dp2a_hi", .cuda = "__dp2a_hi({0}, {1}, {2})", .feature = DotProduct, .family = "dot", .arch = 61, .eval = [](i32 a, i32 b, i32 c) { return i32(dot<i16, i8>(u32(a), u32(b), 2) + u32(c)); }},
  });
  // clang-format on
  add_three_input_rows(rows);
}

}  // namespace warpsmith
