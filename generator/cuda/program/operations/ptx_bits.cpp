// Inline PTX that picks, counts, extends and packs bits. As in ptx.cpp, all inputs are read before %0 is written.
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// Each 16 bits of `Selectors` are what the general `prmt` needs for one value of the mode's selector.
template <u64 Selectors>
Operation permute_mode(const std::string& mode) {
  return {.name = "ptx_prmt_" + mode,
          .ptx = "prmt.b32." + mode + " %0, %1, %2, %3;",
          .family = "permute",
          .eval = [](u32 low, u32 high, u32 selector) {
            u32 result = 0;
            for (u32 i = 0; i < 4; ++i) {
              const u64 byte = Selectors >> ((16 * (selector & 3)) + (4 * i)) & 7;
              result |= u32{u8((u64{high} << 32 | low) >> (8 * byte))} << (8 * i);
            }
            return result;
          }};
}

/// The position of the n-th set bit from `base` on: upwards for a positive n, downwards for a negative one.
u32 nth_set_bit(u32 mask, u32 base, int n) {
  if (n == 0) return (mask >> base & 1) != 0 ? base : ~0U;
  int left = std::abs(n);
  for (u32 at = base; at < 32; at += n > 0 ? 1 : ~0U) {
    if ((mask >> at & 1) != 0 && --left == 0) return at;
  }
  return ~0U;
}

template <class T>
T extended(T value, u32 bits) {
  if (bits == 0) return 0;
  return T(std::is_signed_v<T> ? Bits(sign_extend(Bits(value), bits)) : low_bits(Bits(value), bits));
}

u32 bit_mask(u32 position, u32 length) { return u32(low_bits(~Bits{0}, length) << position); }

/// Clamps both to `Width` bits, and shifts them into `rest`.
template <u32 Width, bool Signed>
u32 packed(i32 a, i32 b, u32 rest) {
  constexpr i32 least = Signed ? -(1 << (Width - 1)) : 0;
  auto part = [](i32 value) { return low_bits(Bits(std::clamp(value, +least, least + (1 << Width) - 1)), Width); };
  return u32((Bits{rest} << Width | part(a)) << Width | part(b));
}

template <u32 Width, bool Signed>
Operation pack() {
  const std::string type = (Signed ? "s" : "u") + std::to_string(Width);
  Operation row{.name = "ptx_cvt_pack_" + type, .family = "cvt_pack", .arch = 75};
  if constexpr (Width == 16) {
    row.ptx = "cvt.pack.sat." + type + ".s32 %0, %1, %2;";
    row.eval = [](i32 a, i32 b) { return packed<Width, Signed>(a, b, 0); };
  } else {
    row.ptx = "cvt.pack.sat." + type + ".s32.b32 %0, %1, %2, %3;";
    row.eval = [](i32 a, i32 b, u32 rest) { return packed<Width, Signed>(a, b, rest); };
  }
  return row;
}

}  // namespace

void add_ptx_bit_rows(Rows& rows) {
  const size_t first = rows.size();
  const std::string field = "{ .reg .b32 p, n; and.b32 p, %2, 63; and.b32 n, %3, 63; ";
  // clang-format off
  append(rows, {
    permute_mode<0x6543'5432'4321'3210>("f4e"), permute_mode<0x0123'7012'6701'5670>("b4e"),
    permute_mode<0x3333'2222'1111'0000>("rc8"), permute_mode<0x3333'3222'3211'3210>("ecl"),
    permute_mode<0x3210'2210'1110'0000>("ecr"), permute_mode<0x3232'1010'3232'1010>("rc16"),
    pack<16, false>(), pack<16, true>(), pack<8, false>(), pack<8, true>(), pack<4, false>(), pack<4, true>(), pack<2, false>(), pack<2, true>(),

    {.name = "ptx_fns", .ptx = "{ .reg .b32 p, n; and.b32 p, %2, 31; bfe.s32 n, %3, 0, 4; fns.b32 %0, %1, p, n; }", .family = "fns",
     .eval = [](u32 mask, u32 base, i32 n) { return nth_set_bit(mask, base & 31, extended(n, 4)); }},
    {.name = "ptx_bfind", .ptx = "bfind.u64 %0, %1;", .family = "clz", .eval = [](u64 a) { return u32(63 - std::countl_zero(a)); }},
    {.name = "ptx_bfind_shift", .ptx = "bfind.shiftamt.u32 %0, %1;", .family = "clz", .eval = [](u32 a) { return a == 0 ? ~0U : u32(std::countl_zero(a)); }},
    {.name = "ptx_bfind_shift", .ptx = "bfind.shiftamt.s64 %0, %1;", .family = "clz", .eval = [](i64 a) { return a == 0 || a == -1 ? ~0U : u32(std::countl_zero(u64(a < 0 ? ~a : a))); }},

    {.name = "ptx_szext_wrap", .ptx = "szext.wrap.s32 %0, %1, %2;", .family = "szext", .eval = [](i32 a, u32 n) { return extended(a, n & 31); }},
    {.name = "ptx_szext_wrap", .ptx = "szext.wrap.u32 %0, %1, %2;", .family = "szext", .eval = [](u32 a, u32 n) { return extended(a, n & 31); }},
    {.name = "ptx_szext_clamp", .ptx = "szext.clamp.s32 %0, %1, %2;", .family = "szext", .eval = [](i32 a, u32 n) { return extended(a, std::min(n, 32U)); }},
    {.name = "ptx_szext_clamp", .ptx = "szext.clamp.u32 %0, %1, %2;", .family = "szext", .eval = [](u32 a, u32 n) { return extended(a, std::min(n, 32U)); }},
    {.name = "ptx_bmsk_wrap", .ptx = "bmsk.wrap.b32 %0, %1, %2;", .family = "bmsk", .eval = [](u32 p, u32 n) { return bit_mask(p & 31, n & 31); }},
    {.name = "ptx_bmsk_clamp", .ptx = "bmsk.clamp.b32 %0, %1, %2;", .family = "bmsk", .eval = [](u32 p, u32 n) { return bit_mask(std::min(p, 32U), std::min(n, 32U)); }},

    {.name = "ptx_bfe", .ptx = field + "bfe.u64 %0, %1, p, n; }", .family = "bfe", .eval = [](u64 a, u32 p, u32 n) { return extended(a >> (p & 63), n & 63); }},
    {.name = "ptx_bfe", .ptx = field + "bfe.s64 %0, %1, p, n; }", .family = "bfe", .eval = [](i64 a, u32 p, u32 n) { return extended(a >> (p & 63), n & 63); }},
    {.name = "ptx_bfi", .ptx = field + "bfi.b64 %0, %1, %4, p, n; }", .family = "bfi",
     .eval = [](u64 f, u32 p, u32 n, u64 base) { return base ^ u64(low_bits(f ^ (base >> (p & 63)), n & 63) << (p & 63)); }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::InlinePtx;
}

}  // namespace warpsmith
