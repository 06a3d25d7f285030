// Inline PTX on floats, with the modifiers that fast math and clamps bring: `.ftz` and `.sat`.
#include <cmath>
#include <limits>

#include "generator/cuda/program/operations/rounding.hpp"
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

float flushed(float a) { return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(0.0F, a) : a; }

template <int Mode, class F, class... T>
float flushing(F function, T... operands) {
  return flushed(rounded<Mode>(function, flushed(operands)...));
}

template <class F>
F unit(F a) {
  return a > 0 ? std::min(a, F{1}) : 0;
}

/// The ISA leaves the sign of a saturated zero open, so the row drops it.
Operation saturating(const std::string& opcode, const Meaning& eval) {
  Operation row = instruction(opcode, "float_sat", eval);
  row.ptx += eval.result == Scalar::F32 ? " abs.f32 %0, %0;" : " abs.f64 %0, %0;";
  return row;
}

/// The ISA clamps to the type's range, and fixes what a NaN gives.
template <class I, class F, int Mode>
I to_integer(F a) {
  using Limits = std::numeric_limits<I>;
  if (std::isnan(a)) return sizeof(F) == 8 || sizeof(I) == 8 ? I(u64{1} << ((8 * sizeof(I)) - 1)) : I{0};
  const long double whole = rounded<Mode>([](F x) { return std::nearbyint(x); }, a);
  return I(std::clamp<long double>(whole, Limits::min(), Limits::max()));
}

/// -0 is less than +0, and a NaN loses against a number.
float extreme(float a, float b, bool greatest) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(b) : a > b) == greatest ? a : b;
}

template <int Mode>
void add_in_mode(Rows& rows, const std::string& mode) {
  const std::string cvt = "cvt" + mode + "i";
  // clang-format off
  append(rows, {
    instruction("add" + mode + ".ftz.f32", "float_ftz", [](float a, float b) { return flushing<Mode>(std::plus{}, a, b); }),
    instruction("sub" + mode + ".ftz.f32", "float_ftz", [](float a, float b) { return flushing<Mode>(std::minus{}, a, b); }),
    instruction(cvt + ".ftz.f32.f32", "float_ftz", [](float a) { return flushing<Mode>([](float x) { return std::nearbyint(x); }, a); }),
    instruction("rcp" + mode + ".f32", "float_rcp", [](float a) { return rounded<Mode>([](float x) { return 1 / x; }, a); }),
    saturating("add" + mode + ".sat.f32", [](float a, float b) { return unit(rounded<Mode>(std::plus{}, a, b)); }),
    saturating("mul" + mode + ".sat.f32", [](float a, float b) { return unit(rounded<Mode>(std::multiplies{}, a, b)); }),
    saturating("cvt" + mode + ".sat.f32.f64", [](double a) { return unit(rounded<Mode>([](double x) { return float(x); }, a)); }),
    instruction(cvt + ".s8.f32", "float_clamp", [](float a) { return i32{to_integer<i8, float, Mode>(a)}; }),
    instruction(cvt + ".u8.f32", "float_clamp", [](float a) { return u32{to_integer<u8, float, Mode>(a)}; }),
    instruction(cvt + ".s16.f32", "float_clamp", [](float a) { return to_integer<i16, float, Mode>(a); }),
    instruction(cvt + ".ftz.u16.f32", "float_clamp", [](float a) { return to_integer<u16, float, Mode>(flushed(a)); }),
    instruction(cvt + ".ftz.s32.f32", "float_clamp", [](float a) { return to_integer<i32, float, Mode>(flushed(a)); }),
    instruction(cvt + ".u32.f32", "float_clamp", [](float a) { return to_integer<u32, float, Mode>(a); }),
    instruction(cvt + ".s64.f32", "float_clamp", [](float a) { return to_integer<i64, float, Mode>(a); }),
    instruction(cvt + ".s32.f64", "float_clamp", [](double a) { return to_integer<i32, double, Mode>(a); }),
  });
  // clang-format on
}

template <class F, int Class>
Operation test(const std::string& what) {
  const std::string opcode = "testp." + what + (sizeof(F) == 4 ? ".f32" : ".f64");
  return {.name = ptx_row_name(opcode),
          .ptx = "{ .reg .pred p; " + opcode + " p, %1; selp.u32 %0, 1, 0, p; }",
          .family = "float_test",
          .eval = [](F a) { return u32(std::fpclassify(a) == Class); }};
}

Operation from_sm80(Operation row) {
  row.arch = 80;
  return row;
}

}  // namespace

void add_ptx_float_rows(Rows& rows) {
  const size_t first = rows.size();
  add_in_mode<FE_TONEAREST>(rows, ".rn");
  add_in_mode<FE_TOWARDZERO>(rows, ".rz");
  add_in_mode<FE_DOWNWARD>(rows, ".rm");
  add_in_mode<FE_UPWARD>(rows, ".rp");
  // clang-format off
  append(rows, {
    // The ISA does not say whether a result is flushed before or after it is rounded. Toward zero, that is the same.
    instruction("mul.rz.ftz.f32", "float_ftz", [](float a, float b) { return flushing<FE_TOWARDZERO>(std::multiplies{}, a, b); }),
    instruction("div.rz.ftz.f32", "float_ftz", [](float a, float b) { return flushing<FE_TOWARDZERO>(std::divides{}, a, b); }),
    instruction("fma.rz.ftz.f32", "float_ftz", [](float a, float b, float c) { return flushing<FE_TOWARDZERO>([](float x, float y, float z) { return std::fma(x, y, z); }, a, b, c); }),
    instruction("sqrt.rn.ftz.f32", "float_ftz", [](float a) { return std::sqrt(flushed(a)); }),
    instruction("neg.ftz.f32", "float_ftz_sign", [](float a) { return -flushed(a); }),
    instruction("abs.ftz.f32", "float_ftz_sign", [](float a) { return std::fabs(flushed(a)); }),
    instruction("cvt.ftz.f64.f32", "float_ftz", [](float a) { return double{flushed(a)}; }),
    instruction("rcp.rn.f64", "float_rcp", [](double a) { return 1 / a; }),

    saturating("fma.rn.sat.f32", [](float a, float b, float c) { return unit(std::fma(a, b, c)); }),
    saturating("sub.rn.ftz.sat.f32", [](float a, float b) { return unit(flushing<FE_TONEAREST>(std::minus{}, a, b)); }),
    saturating("cvt.ftz.sat.f32.f32", [](float a) { return unit(flushed(a)); }),
    saturating("cvt.rpi.sat.f32.f32", [](float a) { return unit(std::ceil(a)); }),
    saturating("cvt.sat.f64.f64", [](double a) { return unit(a); }),
    saturating("cvt.rn.sat.f32.s32", [](i32 a) { return unit(float(a)); }),

    instruction("min.f32", "float_extreme", [](float a, float b) { return extreme(a, b, false); }),
    instruction("max.f32", "float_extreme", [](float a, float b) { return extreme(a, b, true); }),
    instruction("min.ftz.f32", "float_extreme", [](float a, float b) { return extreme(flushed(a), flushed(b), false); }),
    instruction("max.ftz.f32", "float_extreme", [](float a, float b) { return extreme(flushed(a), flushed(b), true); }),
    from_sm80(instruction("min.NaN.f32", "float_extreme", [](float a, float b) { return std::isunordered(a, b) ? a + b : extreme(a, b, false); })),
    from_sm80(instruction("max.NaN.f32", "float_extreme", [](float a, float b) { return std::isunordered(a, b) ? a + b : extreme(a, b, true); })),

    instruction("cvt.rn.f32.s8", "narrow_to_float", [](i32 a) { return float(i8(a)); }),
    instruction("cvt.rn.f32.u8", "narrow_to_float", [](u32 a) { return float(u8(a)); }),
    instruction("cvt.rn.f32.s16", "narrow_to_float", [](i16 a) { return float(a); }),
    instruction("cvt.rz.f32.u16", "narrow_to_float", [](u32 a) { return float(u16(a)); }),
    instruction("cvt.rn.f64.s8", "narrow_to_float", [](i16 a) { return double(i8(a)); }),
    instruction("cvt.rn.f64.u16", "narrow_to_float", [](u16 a) { return double(a); }),

    instruction("set.lt.ftz.u32.f32", "float_set", [](float a, float b) { return flushed(a) < flushed(b) ? ~0U : 0U; }),
    instruction("set.equ.ftz.u32.f32", "float_set", [](float a, float b) { return std::islessgreater(flushed(a), flushed(b)) ? 0U : ~0U; }),
    instruction("set.ne.u32.f32", "float_set", [](float a, float b) { return std::islessgreater(a, b) ? ~0U : 0U; }),
    instruction("set.nan.u32.f64", "float_set", [](double a, double b) { return std::isunordered(a, b) ? ~0U : 0U; }),
    instruction("set.gt.f32.f32", "float_set", [](float a, float b) { return a > b ? 1.0F : 0.0F; }),
    instruction("set.leu.f32.f64", "float_set", [](double a, double b) { return a > b ? 0.0F : 1.0F; }),
    instruction("slct.u32.f32", "float_set", [](u32 a, u32 b, float c) { return c >= 0 ? a : b; }),
    instruction("slct.f32.s32", "float_set", [](float a, float b, i32 c) { return c >= 0 ? a : b; }),
    test<float, FP_INFINITE>("infinite"), test<float, FP_NAN>("notanumber"), test<float, FP_SUBNORMAL>("subnormal"),
    test<double, FP_INFINITE>("infinite"), test<double, FP_NAN>("notanumber"), test<double, FP_SUBNORMAL>("subnormal"),
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::InlinePtx;
}

}  // namespace warpsmith
