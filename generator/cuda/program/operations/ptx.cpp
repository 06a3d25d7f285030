// Inline PTX, for instructions that the front end never emits or folds away. Each row is one `asm` statement: a
// carry flag or a predicate never lives from one statement to the next. All inputs are read before %0 is written,
// since the two may share a register.
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <u32 Table>
Operation lop3() {
  return {.name = "ptx_lop3_" + std::to_string(Table),
          .ptx = "lop3.b32 %0, %1, %2, %3, " + std::to_string(Table) + ";",
          .family = "lop3",
          .eval = [](u32 a, u32 b, u32 c) {
            u32 result = 0;
            for (u32 row = 0; row < 8; ++row) {
              if ((Table >> row & 1) != 0)
                result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
            }
            return result;
          }};
}

u32 prmt(u32 low, u32 high, u32 selector) {
  const u64 bytes = (u64{high} << 32) | low;
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i, selector >>= 4) {
    const auto byte = i8(bytes >> (8 * (selector & 7)));
    result |= u32{u8((selector & 8) != 0 ? byte >> 7 : byte)} << (8 * i);
  }
  return result;
}

/// `bfe` with a position and a length below 32. Bits past the top repeat the sign.
template <class T>
T extract_field(T value, u32 position, u32 length) {
  if (length == 0) return 0;
  const Bits field = low_bits(Bits(i128{value} >> position), length);
  return std::is_signed_v<T> ? T(sign_extend(field, length)) : T(field);
}

u32 insert_field(u32 field, u32 base, u32 position, u32 length) {
  const u32 mask = u32(low_bits(~Bits{0}, length) << position);
  return (base & ~mask) | ((field << position) & mask);
}

i32 saturate32(i64 value) { return i32(std::clamp<i64>(value, INT32_MIN, INT32_MAX)); }

template <class T>
i64 product24(T a, T b) {
  return i64{extract_field(a, 0, 24)} * extract_field(b, 0, 24);
}

}  // namespace

void add_ptx_rows(Rows& rows) {
  const size_t first = rows.size();
  const std::string halves = "{ .reg .b32 al, ah, bl, bh; mov.b64 {al, ah}, %1; mov.b64 {bl, bh}, %2; ";
  const std::string field = "{ .reg .b32 p, n; and.b32 p, %2, 31; and.b32 n, %3, 31; ";
  // mul24 and mad24 are defined only for operands of 24 bits.
  const std::string unsigned24 = "{ .reg .b32 x, y; and.b32 x, %1, 0xffffff; and.b32 y, %2, 0xffffff; ";
  const std::string signed24 = "{ .reg .b32 x, y; bfe.s32 x, %1, 0, 24; bfe.s32 y, %2, 0, 24; ";
  // clang-format off
  append(rows, {
    lop3<0x96>(), lop3<0xe8>(), lop3<0xca>(), lop3<0x1e>(), lop3<0x80>(), lop3<0x01>(), lop3<0x69>(), lop3<0xb2>(),
    {.name = "ptx_add_carry", .ptx = "{ .reg .b32 t; add.cc.u32 t, %1, %2; addc.u32 %0, %3, %4; }", .family = "carry",
     .eval = [](u32 a, u32 b, u32 c, u32 d) { return c + d + u32(a + b < a); }},
    {.name = "ptx_sub_borrow", .ptx = "{ .reg .b32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, %3, %4; }", .family = "carry",
     .eval = [](u32 a, u32 b, u32 c, u32 d) { return c - d - u32(a < b); }},
    {.name = "ptx_add_carry", .ptx = "{ .reg .b64 t; add.cc.u64 t, %1, %2; addc.u64 %0, %3, %4; }", .family = "carry",
     .eval = [](u64 a, u64 b, u64 c, u64 d) { return c + d + u64(a + b < a); }},
    {.name = "ptx_add_halves", .ptx = halves + "add.cc.u32 al, al, bl; addc.u32 ah, ah, bh; mov.b64 %0, {al, ah}; }", .family = "carry",
     .eval = [](u64 a, u64 b) { return a + b; }},
    {.name = "ptx_sub_halves", .ptx = halves + "sub.cc.u32 al, al, bl; subc.u32 ah, ah, bh; mov.b64 %0, {al, ah}; }", .family = "carry",
     .eval = [](u64 a, u64 b) { return a - b; }},
    {.name = "ptx_carry_out", .ptx = halves + "add.cc.u32 al, al, bl; addc.cc.u32 ah, ah, bh; addc.u32 %0, %3, 0; }", .family = "carry",
     .eval = [](u64 a, u64 b, u32 c) { return c + u32(a + b < a); }},
    {.name = "ptx_mad_carry", .ptx = "{ .reg .b32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, %4; }", .family = "carry",
     .eval = [](u32 a, u32 b, u32 c, u32 d) { return u32((u64{a} * b + c) >> 32) + d; }},

    {.name = "ptx_prmt", .ptx = "prmt.b32 %0, %1, %2, %3;", .family = "permute", .eval = [](u32 a, u32 b, u32 s) { return prmt(a, b, s); }},
    {.name = "ptx_bfe", .ptx = field + "bfe.u32 %0, %1, p, n; }", .family = "bfe", .eval = [](u32 a, u32 p, u32 n) { return extract_field(a, p & 31, n & 31); }},
    {.name = "ptx_bfe", .ptx = field + "bfe.s32 %0, %1, p, n; }", .family = "bfe", .eval = [](i32 a, u32 p, u32 n) { return extract_field(a, p & 31, n & 31); }},
    {.name = "ptx_bfi", .ptx = field + "bfi.b32 %0, %1, %4, p, n; }", .family = "bfi", .eval = [](u32 f, u32 p, u32 n, u32 base) { return insert_field(f, base, p & 31, n & 31); }},
    {.name = "ptx_bfind", .ptx = "bfind.u32 %0, %1;", .family = "clz", .eval = [](u32 a) { return u32(31 - std::countl_zero(a)); }},
    {.name = "ptx_bfind", .ptx = "bfind.s32 %0, %1;", .family = "clz", .eval = [](i32 a) { return u32(31 - std::countl_zero(u32(a < 0 ? ~a : a))); }},
    {.name = "ptx_shl", .ptx = "shl.b32 %0, %1, %2;", .family = "shl", .eval = [](u32 a, u32 n) { return n < 32 ? a << n : 0; }},
    {.name = "ptx_shr", .ptx = "shr.s32 %0, %1, %2;", .family = "shr", .eval = [](i32 a, u32 n) { return a >> std::min(n, 31U); }},
    instruction("shr.u32", "shr", [](u32 a, u32 n) { return n < 32 ? a >> n : 0; }),
    instruction("shl.b64", "shl", [](u64 a, u32 n) { return n < 64 ? a << n : 0; }),
    instruction("shr.u64", "shr", [](u64 a, u32 n) { return n < 64 ? a >> n : 0; }),
    instruction("shr.s64", "shr", [](i64 a, u32 n) { return a >> std::min(n, 63U); }),
    // NVVM would turn a division by a constant into a product before ptxas sees it.
    {.name = "ptx_div", .ptx = "{ .reg .b32 d; max.u32 d, %2, 1; div.u32 %0, %1, d; }", .family = "div", .eval = [](u32 a, u32 b) { return a / std::max(b, 1U); }},
    {.name = "ptx_div", .ptx = "{ .reg .b32 d; min.s32 d, %2, -2; div.s32 %0, %1, d; }", .family = "div", .eval = [](i32 a, i32 b) { return a / std::min(b, -2); }},
    {.name = "ptx_div", .ptx = "{ .reg .b64 d; max.s64 d, %2, 1; div.s64 %0, %1, d; }", .family = "div", .eval = [](i64 a, i64 b) { return a / std::max<i64>(b, 1); }},
    {.name = "ptx_rem", .ptx = "{ .reg .b32 d; max.u32 d, %2, 1; rem.u32 %0, %1, d; }", .family = "div", .eval = [](u32 a, u32 b) { return a % std::max(b, 1U); }},
    {.name = "ptx_rem", .ptx = "{ .reg .b64 d; max.u64 d, %2, 1; rem.u64 %0, %1, d; }", .family = "div", .eval = [](u64 a, u64 b) { return a % std::max<u64>(b, 1); }},

    instruction("dp4a.u32.s32", "dot", [](u32 a, i32 b, u32 sum) {
      for (u32 at = 0; at < 32; at += 8) sum += u32(u8(a >> at) * i8(b >> at));
      return sum;
    }),
    instruction("dp2a.hi.s32.u32", "dot", [](i32 a, u32 b, u32 sum) { return sum + u32((i16(a) * u8(b >> 16)) + (i16(a >> 16) * u8(b >> 24))); }),
    instruction("mad.hi.u64", "mul_hi", [](u64 a, u64 b, u64 c) { return u64(u128{a} * b >> 64) + c; }),
    instruction("mad.hi.s64", "mul_hi", [](i64 a, i64 b, u64 c) { return u64(i128{a} * b >> 64) + c; }),
    instruction("sad.s64", "sad", [](i64 a, i64 b, u64 c) { return c + u64(std::max(a, b)) - u64(std::min(a, b)); }),
    instruction("slct.u64.s32", "predicated", [](u64 a, u64 b, i32 c) { return c >= 0 ? a : b; }),
    {.name = "ptx_mul_wide", .ptx = "mul.wide.u32 %0, %1, %2;", .family = "mul_wide", .eval = [](u32 a, u32 b) { return u64{a} * b; }},
    {.name = "ptx_mul_wide", .ptx = "mul.wide.s32 %0, %1, %2;", .family = "mul_wide", .eval = [](i32 a, i32 b) { return i64{a} * b; }},
    {.name = "ptx_mul_wide", .ptx = "mul.wide.s16 %0, %1, %2;", .family = "mul_wide", .eval = [](i16 a, i16 b) { return i32{a} * b; }},
    {.name = "ptx_mad_wide", .ptx = "mad.wide.u32 %0, %1, %2, %3;", .family = "mul_wide", .eval = [](u32 a, u32 b, u64 c) { return (u64{a} * b) + c; }},
    {.name = "ptx_mad_wide", .ptx = "mad.wide.s32 %0, %1, %2, %3;", .family = "mul_wide", .eval = [](i32 a, i32 b, i64 c) { return i64(u64(i64{a} * b) + u64(c)); }},
    {.name = "ptx_mad_hi", .ptx = "mad.hi.u32 %0, %1, %2, %3;", .family = "mul_hi", .eval = [](u32 a, u32 b, u32 c) { return u32(u64{a} * b >> 32) + c; }},
    {.name = "ptx_mad_hi", .ptx = "mad.hi.s32 %0, %1, %2, %3;", .family = "mul_hi", .eval = [](i32 a, i32 b, i32 c) { return i32(u32(i64{a} * b >> 32) + u32(c)); }},
    {.name = "ptx_mad_hi_sat", .ptx = "mad.hi.sat.s32 %0, %1, %2, %3;", .family = "mul_hi", .eval = [](i32 a, i32 b, i32 c) { return saturate32((i64{a} * b >> 32) + c); }},
    {.name = "ptx_mul_hi", .ptx = "mul.hi.s16 %0, %1, %2;", .family = "mul_hi", .eval = [](i16 a, i16 b) { return i16(i32{a} * b >> 16); }},
    {.name = "ptx_mul24_hi", .ptx = unsigned24 + "mul24.hi.u32 %0, x, y; }", .family = "mul24", .eval = [](u32 a, u32 b) { return u32(product24(a, b) >> 16); }},
    {.name = "ptx_mul24_hi", .ptx = signed24 + "mul24.hi.s32 %0, x, y; }", .family = "mul24", .eval = [](i32 a, i32 b) { return i32(product24(a, b) >> 16); }},
    {.name = "ptx_mad24_lo", .ptx = unsigned24 + "mad24.lo.u32 %0, x, y, %3; }", .family = "mul24", .eval = [](u32 a, u32 b, u32 c) { return u32(product24(a, b) + c); }},
    {.name = "ptx_mad24_lo", .ptx = signed24 + "mad24.lo.s32 %0, x, y, %3; }", .family = "mul24", .eval = [](i32 a, i32 b, i32 c) { return i32(product24(a, b) + c); }},
    {.name = "ptx_mad24_hi", .ptx = unsigned24 + "mad24.hi.u32 %0, x, y, %3; }", .family = "mul24", .eval = [](u32 a, u32 b, u32 c) { return u32((product24(a, b) >> 16) + c); }},
    {.name = "ptx_mad24_hi_sat", .ptx = signed24 + "mad24.hi.sat.s32 %0, x, y, %3; }", .family = "mul24", .eval = [](i32 a, i32 b, i32 c) { return saturate32((product24(a, b) >> 16) + c); }},
    {.name = "ptx_sad", .ptx = "sad.s16 %0, %1, %2, %3;", .family = "sad", .eval = [](i16 a, i16 b, i16 c) { return i16(c + std::abs(a - b)); }},
    {.name = "ptx_sad", .ptx = "sad.u64 %0, %1, %2, %3;", .family = "sad", .eval = [](u64 a, u64 b, u64 c) { return c + (a < b ? b - a : a - b); }},
    {.name = "ptx_add_sat", .ptx = "add.sat.s32 %0, %1, %2;", .family = "saturate", .eval = [](i32 a, i32 b) { return saturate32(i64{a} + b); }},
    {.name = "ptx_sub_sat", .ptx = "sub.sat.s32 %0, %1, %2;", .family = "saturate", .eval = [](i32 a, i32 b) { return saturate32(i64{a} - b); }},
    {.name = "ptx_cvt_sat", .ptx = "cvt.sat.s16.s32 %0, %1;", .family = "saturate", .eval = [](i32 a) { return i16(std::clamp(a, -32768, 32767)); }},
    {.name = "ptx_cvt_sat", .ptx = "cvt.sat.u32.s64 %0, %1;", .family = "saturate", .eval = [](i64 a) { return u32(std::clamp<i64>(a, 0, UINT32_MAX)); }},

    {.name = "ptx_pack", .ptx = "mov.b32 %0, {%1, %2};", .family = "pack", .eval = [](u16 low, u16 high) { return (u32{high} << 16) | low; }},
    {.name = "ptx_pack", .ptx = "mov.b64 %0, {%1, %2};", .family = "pack", .eval = [](u32 low, u32 high) { return (u64{high} << 32) | low; }},
    {.name = "ptx_low", .ptx = "{ .reg .b16 t; mov.b32 {%0, t}, %1; }", .family = "unpack", .eval = [](u32 a) { return u16(a); }},
    {.name = "ptx_high", .ptx = "{ .reg .b16 t; mov.b32 {t, %0}, %1; }", .family = "unpack", .eval = [](u32 a) { return u16(a >> 16); }},
    {.name = "ptx_low", .ptx = "{ .reg .b32 t; mov.b64 {%0, t}, %1; }", .family = "unpack", .eval = [](u64 a) { return u32(a); }},
    {.name = "ptx_high", .ptx = "{ .reg .b32 t; mov.b64 {t, %0}, %1; }", .family = "unpack", .eval = [](u64 a) { return u32(a >> 32); }},

    {.name = "ptx_add_if_less", .ptx = "{ .reg .pred p; .reg .b32 t; setp.lt.s32 p, %1, %2; mov.b32 t, %3; @p add.u32 t, t, %4; mov.b32 %0, t; }", .family = "predicated",
     .eval = [](i32 a, i32 b, u32 c, u32 d) { return a < b ? c + d : c; }},
    {.name = "ptx_not_unless_below", .ptx = "{ .reg .pred p; .reg .b32 t; setp.lo.u32 p, %1, %2; mov.b32 t, %3; @!p not.b32 t, t; mov.b32 %0, t; }", .family = "predicated",
     .eval = [](u32 a, u32 b, u32 c) { return a < b ? c : ~c; }},
    {.name = "ptx_slct", .ptx = "slct.u32.s32 %0, %1, %2, %3;", .family = "predicated", .eval = [](u32 a, u32 b, i32 c) { return c >= 0 ? a : b; }},
    {.name = "ptx_set_less", .ptx = "set.lt.u32.s32 %0, %1, %2;", .family = "predicated", .eval = [](i32 a, i32 b) { return a < b ? ~0U : 0U; }},
    {.name = "ptx_cnot", .ptx = "cnot.b32 %0, %1;", .family = "predicated", .eval = [](u32 a) { return u32(a == 0); }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::InlinePtx;
}

}  // namespace warpsmith
