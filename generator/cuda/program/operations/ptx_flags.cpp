// Inline PTX in which a predicate or the carry flag passes from one instruction to the next. As in ptx.cpp, all inputs
// are read before %0 is written.
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// `work` changes a copy of %3 in the register t, unless %1 is less than %2.
Operation unless_less(const std::string& name, const std::string& work, const Meaning& eval) {
  return {
      .name = "ptx_" + name + "_unless_less",
      .ptx = "{ .reg .pred p; .reg .b32 t; setp.lt.s32 p, %1, %2; mov.b32 t, %3; @!p " + work + "; mov.b32 %0, t; }",
      .family = "predicated",
      .eval = eval};
}

/// `work` finds the predicate r set where %3 is odd, and has p and q for itself.
Operation with_odd(const std::string& name, const std::string& work, const Meaning& eval) {
  return {.name = "ptx_" + name,
          .ptx = "{ .reg .pred p, q, r; .reg .b32 t; and.b32 t, %3, 1; setp.ne.u32 r, t, 0; " + work + "; }",
          .family = "setp",
          .eval = eval};
}

Operation carrying(const std::string& name, const std::string& work, const Meaning& eval) {
  return {.name = "ptx_" + name,
          .ptx = "{ .reg .b" + std::to_string(width(eval.result)) + " t; " + work + "; }",
          .family = "carry",
          .eval = eval};
}

constexpr bool odd(u32 value) { return (value & 1) != 0; }
constexpr u32 all_if(bool holds) { return holds ? ~0U : 0U; }

}  // namespace

void add_ptx_flag_rows(Rows& rows) {
  const size_t first = rows.size();
  const std::string both = "; selp.b32 t, %3, 0, p; selp.b32 %0, -1, t, q";
  // clang-format off
  append(rows, {
    unless_less("neg", "neg.s32 t, t", [](i32 a, i32 b, u32 c) { return a < b ? c : -c; }),
    unless_less("mul", "mul.lo.u32 t, t, %1", [](i32 a, i32 b, u32 c) { return a < b ? c : c * u32(a); }),
    unless_less("shr", "shr.s32 t, t, 7", [](i32 a, i32 b, i32 c) { return a < b ? c : c >> 7; }),
    unless_less("min", "min.s32 t, t, %2", [](i32 a, i32 b, i32 c) { return a < b ? c : std::min(c, b); }),
    unless_less("cut", "cvt.s32.s8 t, t", [](i32 a, i32 b, i32 c) { return a < b ? c : i32{i8(c)}; }),
    unless_less("sub", "sub.u32 t, %1, %2", [](i32 a, i32 b, u32 c) { return a < b ? c : u32(a) - u32(b); }),

    with_odd("less_and_odd", "setp.lt.and.s32 p|q, %1, %2, r" + both, [](i32 a, i32 b, u32 c) { return odd(c) ? (a < b ? c : ~0U) : 0; }),
    with_odd("above_or_even", "setp.hi.or.u32 p|q, %1, %2, !r" + both, [](u32 a, u32 b, u32 c) { return odd(c) && a > b ? c : ~0U; }),
    with_odd("most_xor_odd", "setp.le.xor.s64 p|q, %1, %2, r" + both, [](i64 a, i64 b, u32 c) { return (a <= b) != odd(c) ? c : ~0U; }),
    with_odd("equal_xor_even", "setp.eq.xor.u64 p|q, %1, %2, !r" + both, [](u64 a, u64 b, u32 c) { return (a == b) == odd(c) ? c : ~0U; }),
    with_odd("least_or_odd", "setp.ge.or.s16 p|q, %1, %2, r" + both, [](i16 a, i16 b, u32 c) { return !odd(c) && a >= b ? c : ~0U; }),
    with_odd("set_unequal_and_even", "set.ne.and.u32.u32 %0, %1, %2, !r", [](u32 a, u32 b, u32 c) { return all_if(a != b && !odd(c)); }),
    with_odd("set_greater_xor_odd", "set.gt.xor.s32.s32 %0, %1, %2, r", [](i32 a, i32 b, u32 c) { return all_if((a > b) != odd(c)); }),
    with_odd("set_below_or_odd", "set.lo.or.u32.u64 %0, %1, %2, r", [](u64 a, u64 b, u32 c) { return all_if(a < b || odd(c)); }),
    with_odd("set_one_if_less_and_odd", "set.lt.and.f32.s32 %0, %1, %2, r", [](i32 a, i32 b, u32 c) { return a < b && odd(c) ? 1.0F : 0.0F; }),
    with_odd("set_unordered_or_even", "set.geu.or.u32.f32 %0, %1, %2, !r", [](float a, float b, u32 c) { return all_if(!(a < b) || !odd(c)); }),
    with_odd("less_xor_odd", "setp.lt.xor.f64 p|q, %1, %2, r" + both, [](double a, double b, u32 c) { return (a < b) != odd(c) ? c : ~0U; }),

    carrying("borrow_mask", "sub.cc.u32 t, %1, %2; subc.u32 %0, 0, 0", [](u32 a, u32 b) { return all_if(a < b); }),
    carrying("sub_borrow", "sub.cc.u64 t, %1, %2; subc.u64 %0, %3, %4", [](u64 a, u64 b, u64 c, u64 d) { return c - d - u64(a < b); }),
    carrying("sub_borrow_twice", "sub.cc.s32 t, %1, %2; subc.cc.s32 t, %2, %3; subc.s32 %0, t, %1",
             [](u32 a, u32 b, u32 c) { const u64 t = u64{b} - c - u64(a < b); return u32(t) - a - u32(t >> 63); }),
    carrying("add_around", "add.cc.s32 t, %1, %2; addc.s32 %0, t, 0", [](u32 a, u32 b) { return a + b + u32(a + b < a); }),
    carrying("mad_hi_carry", "mad.hi.cc.u32 t, %1, %2, %3; madc.lo.u32 %0, %1, %3, t",
             [](u32 a, u32 b, u32 c) { const u64 t = (u64{a} * b >> 32) + c; return (a * c) + u32(t) + u32(t >> 32); }),
    carrying("mad_carry", "mad.lo.cc.s32 t, %1, %2, %3; madc.hi.s32 %0, %1, %2, %4",
             [](i32 a, i32 b, u32 c, u32 d) { return u32((u64(i64{a} * b) + c) >> 32) + d; }),
    carrying("mad_carry", "mad.lo.cc.u64 t, %1, %2, %3; madc.hi.u64 %0, %1, %2, %4",
             [](u64 a, u64 b, u64 c, u64 d) { return u64((u128{a} * b + c) >> 64) + d; }),
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::InlinePtx;
}

}  // namespace warpsmith
