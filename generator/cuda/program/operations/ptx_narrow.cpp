// Inline PTX on 16 bits, and conversions between integers. A GPU has only registers of 32 bits, so ptxas must track
// what the upper bits of each hold.
#include <limits>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// An operand of 8 bits lies in a wider register: the instruction cuts a source short, and extends a result.
template <class T>
using Register = std::conditional_t<sizeof(T) == 1, std::conditional_t<std::is_signed_v<T>, i32, u32>, T>;

template <class To, class From>
void add_conversion(Rows& rows) {
  using Limits = std::numeric_limits<To>;
  const std::string types = ptx_type<To>() + ptx_type<From>();
  if constexpr (sizeof(To) != sizeof(From) && (sizeof(To) <= 2 || sizeof(From) <= 2)) {
    rows.push_back({.name = ptx_row_name("cvt" + types),
                    .ptx = "cvt" + types + " %0, %1;",
                    .family = sizeof(To) < sizeof(From) ? "cvt_cut" : "cvt_extend",
                    .eval = [](Register<From> a) { return Register<To>{To(From(a))}; }});
  }
  // ptxas refuses `.sat` where every value fits.
  if constexpr (i128{Limits::min()} > std::numeric_limits<From>::min() ||
                i128{Limits::max()} < std::numeric_limits<From>::max()) {
    rows.push_back({.name = ptx_row_name("cvt.sat" + types),
                    .ptx = "cvt.sat" + types + " %0, %1;",
                    .family = "saturate",
                    .eval = [](Register<From> a) {
                      return Register<To>(std::clamp<i128>(From(a), Limits::min(), Limits::max()));
                    }});
  }
}

template <class... T>
void add_conversions(Rows& rows) {
  auto to = [&]<class To>() { (add_conversion<To, T>(rows), ...); };
  (to.template operator()<T>(), ...);
}

template <class T>
void add_either_sign(Rows& rows) {
  using Wide = std::conditional_t<std::is_signed_v<T>, i32, u32>;
  const std::string type = ptx_type<T>();
  // clang-format off
  append(rows, {
    instruction("min" + type, "min_max16", [](T a, T b) { return std::min(a, b); }),
    instruction("max" + type, "min_max16", [](T a, T b) { return std::max(a, b); }),
    instruction("shr" + type, "shift16", [](T a, u32 n) { return T(a >> std::min(n, 16U)); }),
    instruction("mad.lo" + type, "mul16", [](T a, T b, T c) { return T((i64{a} * b) + c); }),
    instruction("mad.hi" + type, "mul16", [](T a, T b, T c) { return T((i64{a} * b >> 16) + c); }),
    instruction("mad.wide" + type, "mul16", [](T a, T b, Wide c) { return Wide((i64{a} * b) + c); }),
    instruction("set.lt.u32" + type, "compare16", [](T a, T b) { return a < b ? ~0U : 0U; }),
    instruction("set.ge.u32" + type, "compare16", [](T a, T b) { return a >= b ? ~0U : 0U; }),
    {.name = ptx_row_name("div" + type), .ptx = "{ .reg .b16 d; max" + type + " d, %2, 1; div" + type + " %0, %1, d; }", .family = "div16",
     .eval = [](T a, T b) { return T(a / std::max(b, T{1})); }},
    {.name = ptx_row_name("choose" + type), .ptx = "{ .reg .pred p; setp.gt" + type + " p, %1, %2; selp.b16 %0, %3, %1, p; }", .family = "compare16",
     .eval = [](T a, T b, T c) { return a > b ? c : a; }},
  });
  // clang-format on
}

}  // namespace

void add_ptx_narrow_rows(Rows& rows) {
  const size_t first = rows.size();
  add_conversions<i8, u8, i16, u16, i32, u32, i64, u64>(rows);
  add_either_sign<i16>(rows);
  add_either_sign<u16>(rows);
  // clang-format off
  append(rows, {
    instruction("add.s16", "add16", [](i16 a, i16 b) { return i16(a + b); }),
    instruction("sub.u16", "add16", [](u16 a, u16 b) { return u16(a - b); }),
    instruction("neg.s16", "sign16", [](i16 a) { return i16(-a); }),
    instruction("abs.s16", "sign16", [](i16 a) { return i16(std::abs(a)); }),
    instruction("and.b16", "logic16", [](u16 a, u16 b) { return u16(a & b); }),
    instruction("or.b16", "logic16", [](u16 a, u16 b) { return u16(a | b); }),
    instruction("xor.b16", "logic16", [](i16 a, i16 b) { return i16(a ^ b); }),
    instruction("not.b16", "logic16", [](u16 a) { return u16(~a); }),
    instruction("cnot.b16", "logic16", [](u16 a) { return u16(a == 0); }),
    instruction("shl.b16", "shift16", [](u16 a, u32 n) { return u16(u32{a} << std::min(n, 16U)); }),
    instruction("mul.lo.u16", "mul16", [](u16 a, u16 b) { return u16(u32{a} * b); }),
    instruction("mul.hi.u16", "mul16", [](u16 a, u16 b) { return u16(u32{a} * b >> 16); }),
    instruction("mul.wide.u16", "mul16", [](u16 a, u16 b) { return u32{a} * b; }),
    instruction("sad.u16", "sad", [](u16 a, u16 b, u16 c) { return u16(c + std::abs(a - b)); }),
    instruction("slct.s16.s32", "compare16", [](i16 a, i16 b, i32 c) { return c >= 0 ? a : b; }),
    {.name = "ptx_rem_u16", .ptx = "{ .reg .b16 d; max.u16 d, %2, 1; rem.u16 %0, %1, d; }", .family = "div16",
     .eval = [](u16 a, u16 b) { return u16(a % std::max(b, u16{1})); }},
    {.name = "ptx_pack_quarters", .ptx = "mov.b64 %0, {%1, %2, %3, %4};", .family = "pack",
     .eval = [](u16 a, u16 b, u16 c, u16 d) { return u64{d} << 48 | u64{c} << 32 | u64{b} << 16 | a; }},
    {.name = "ptx_second_quarter", .ptx = "{ .reg .b16 a, c, d; mov.b64 {a, %0, c, d}, %1; }", .family = "unpack", .eval = [](u64 a) { return u16(a >> 16); }},
    {.name = "ptx_third_quarter", .ptx = "{ .reg .b16 a, b, d; mov.b64 {a, b, %0, d}, %1; }", .family = "unpack", .eval = [](u64 a) { return u16(a >> 32); }},
    {.name = "ptx_rotate_bytes", .ptx = "{ .reg .b8 a, b, c, d; mov.b32 {a, b, c, d}, %1; mov.b32 %0, {b, c, d, a}; }", .family = "unpack",
     .eval = [](u32 a) { return std::rotr(a, 8); }},
    {.name = "ptx_third_byte", .ptx = "{ .reg .b8 a, b, c, d; mov.b32 {a, b, c, d}, %1; cvt.s32.s8 %0, c; }", .family = "unpack",
     .eval = [](u32 a) { return i32{i8(a >> 16)}; }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::InlinePtx;
}

}  // namespace warpsmith
