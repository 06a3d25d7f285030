// Pairs of halves in a word, fp8 and smaller formats, and tf32. Their values are integers to the program, so no row
// may give a NaN, whose bits the ISA leaves open: a `min` with infinity takes it away. The sign of a zero that was
// clamped is open too, and is masked off.
#include <cmath>

#include "generator/cuda/program/operations/formats.hpp"
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

double no_nan(double value) { return std::isnan(value) ? HUGE_VAL : value; }

struct SmallRows {
  Rows& rows;
  std::string family;
  u32 arch = 80;
  u32 toolkit = 0;
  bool specific = false;

  void add(const std::string& name, const std::string& ptx, const Meaning& eval) const {
    rows.push_back({.name = name,
                    .ptx = ptx,
                    .feature = Feature::SmallFloat,
                    .family = family,
                    .arch = arch,
                    .toolkit = toolkit,
                    .specific = specific,
                    .eval = eval});
  }
};

/// `half` takes the values of one half of each word, and gives bits.
template <FloatFormat F, class... Word>
u32 both_halves(const auto& half, Word... words) {
  auto one = [&](u32 shift) { return narrow(F, no_nan(widen(F, half(widen(F, words >> shift)...)))) << shift; };
  return one(0) | one(16);
}

/// A NaN loses against a number, and -0 is less than +0.
double least(double a, double b) { return a == b && std::signbit(b) ? b : std::fmin(a, a == b ? a : b); }

template <FloatFormat F>
void add_pairs(Rows& rows, const std::string& t) {
  constexpr bool half = F.exponent == kF16.exponent;
  const std::string type = "." + t + "x2 ";
  auto ptx = [&](const std::string& code) {
    return "{ .reg .b32 x, y; " + code + (half ? " mov.b32 y, 0x7c007c00;" : " mov.b32 y, 0x7f807f80;") + " min" +
           type + "%0, x, y; }";
  };
  auto name = [&](const char* stem) { return t + "x2_" + stem; };
  // clang-format off
  const SmallRows sums{rows, "pair_add", half ? 80U : 90U};
  sums.add(name("add"), ptx("add.rn" + type + "x, %1, %2;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return fused(F, x, 1, y); }, a, b); });
  sums.add(name("sub"), ptx("sub.rn" + type + "x, %1, %2;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return fused(F, x, 1, -y); }, a, b); });
  sums.add(name("add_abs"), ptx("abs" + type + "y, %2; add.rn" + type + "x, %1, y;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return fused(F, x, 1, std::fabs(y)); }, a, b); });
  const SmallRows products{rows, "pair_mul", half ? 80U : 90U};
  products.add(name("mul"), ptx("mul.rn" + type + "x, %1, %2;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return narrow(F, x * y); }, a, b); });
  products.add(name("mul_then_add"), ptx("mul.rn" + type + "y, %1, %2; add.rn" + type + "x, y, %3;"),
               [](u32 a, u32 b, u32 c) { return both_halves<F>([](double x, double y, double z) { return fused(F, widen(F, narrow(F, x * y)), 1, z); }, a, b, c); });
  const SmallRows fmas{rows, "pair_fma"};
  fmas.add(name("fma"), ptx("fma.rn" + type + "x, %1, %2, %3;"), [](u32 a, u32 b, u32 c) { return both_halves<F>([](double x, double y, double z) { return fused(F, x, y, z); }, a, b, c); });
  fmas.add(name("fma_neg"), ptx("neg" + type + "y, %1; fma.rn" + type + "x, y, %2, %3;"), [](u32 a, u32 b, u32 c) { return both_halves<F>([](double x, double y, double z) { return fused(F, -x, y, z); }, a, b, c); });
  fmas.add(name("fma_relu"), ptx("fma.rn.relu" + type + "y, %1, %2, %3; and.b32 x, y, 0x7fff7fff;"),
           [](u32 a, u32 b, u32 c) { return both_halves<F>([](double x, double y, double z) { const u32 sum = fused(F, x, y, z); return sum < F.sign() ? sum : 0; }, a, b, c); });
  const SmallRows extremes{rows, "pair_min_max"};
  extremes.add(name("min"), ptx("min" + type + "x, %1, %2;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return narrow(F, least(x, y)); }, a, b); });
  extremes.add(name("max"), ptx("max" + type + "x, %1, %2;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return narrow(F, -least(-x, -y)); }, a, b); });
  extremes.add(name("max_nan"), ptx("max.NaN" + type + "x, %1, %2;"), [](u32 a, u32 b) { return both_halves<F>([](double x, double y) { return narrow(F, std::isunordered(x, y) ? x + y : -least(-x, -y)); }, a, b); });
  const SmallRows masks{rows, "pair_compare", half ? 80U : 90U};
  masks.add(name("less"), "set.lt.u32" + type + "%0, %1, %2;", [](u32 a, u32 b) { return (widen(F, a) < widen(F, b) ? 0xffffU : 0) | (widen(F, a >> 16) < widen(F, b >> 16) ? 0xffff0000 : 0); });
  masks.add(name("unequal"), "set.neu.u32" + type + "%0, %1, %2;", [](u32 a, u32 b) { return (widen(F, a) != widen(F, b) ? 0xffffU : 0) | (widen(F, a >> 16) != widen(F, b >> 16) ? 0xffff0000 : 0); });
  // clang-format on
}

template <FloatFormat F, Round Mode, bool Finite, bool Relu>
u32 converted(double value) {
  return narrow(F, Relu && std::signbit(no_nan(value)) ? 0 : no_nan(value), Mode, Finite);
}

const char* const kTwoNumbers = ".reg .f32 x, y; min.f32 x, %1, 0f7F800000; min.f32 y, %2, 0f7F800000; ";

template <FloatFormat F>
void add_pair_conversions(Rows& rows, const std::string& t) {
  auto add = [&]<Round Mode, bool Finite, bool Relu>(const std::string& name, const std::string& modifiers) {
    SmallRows{rows, "pair_convert", 80, Finite ? 1201U : 0}.add(
        "cvt_" + t + "x2" + name,
        std::string("{ .reg .b32 z; ") + kTwoNumbers + "cvt" + modifiers + "." + t + "x2.f32 " +
            (Relu ? "z, x, y; and.b32 %0, z, 0x7fff7fff; }" : "%0, x, y; }"),
        [](float a, float b) {
          return converted<F, Mode, Finite, Relu>(a) << 16 | converted<F, Mode, Finite, Relu>(b);
        });
  };
  add.template operator()<Round::Even, false, false>("", ".rn");
  add.template operator()<Round::Zero, false, false>("_rz", ".rz");
  add.template operator()<Round::Even, false, true>("_relu", ".rn.relu");
  add.template operator()<Round::Even, true, false>("_finite", ".rn.satfinite");
}

/// Two values of a format of at most eight bits.
template <FloatFormat F>
void add_tiny(const SmallRows& small, const std::string& t) {
  static constexpr u32 step = F.sign() == 8 ? 4 : 8;
  constexpr u32 values = ((2 * F.sign()) - 1) * ((1U << step) + 1);
  const std::string type = "." + t + "x2";
  const std::string head = step == 4 ? "{ .reg .b8 z; " : "{ .reg .b16 z; ";
  const std::string result = step == 4 ? "cvt.u16.u8 %0, z;" : "mov.b16 %0, z;";
  small.add("cvt_" + t + "x2", head + kTwoNumbers + "cvt.rn.satfinite" + type + ".f32 z, x, y; " + result + " }",
            [](float a, float b) {
              return u16(converted<F, Round::Even, true, false>(a) << step | converted<F, Round::Even, true, false>(b));
            });
  small.add("cvt_" + t + "x2_relu",
            head + kTwoNumbers + "cvt.rn.satfinite.relu" + type + ".f32 z, x, y; " + result + " and.b16 %0, %0, " +
                std::to_string((F.sign() - 1) * ((1U << step) + 1)) + "; }",
            [](float a, float b) {
              return u16(converted<F, Round::Even, true, true>(a) << step | converted<F, Round::Even, true, true>(b));
            });
  small.add(t + "x2_to_f16x2",
            head + ".reg .b32 x, y; " +
                (step == 4 ? "cvt.u8.u16 z, %1;" : "and.b16 z, %1, " + std::to_string(values) + ";") + " cvt.rn.f16x2" +
                type + " x, z; mov.b32 y, 0x7c007c00; min.f16x2 %0, x, y; }",
            [](u16 a) { return narrow(kF16, no_nan(widen(F, a >> step))) << 16 | narrow(kF16, no_nan(widen(F, a))); });
  if (F.sign() != 0x80) return;
  small.add("f16x2_to_" + t + "x2",
            "{ .reg .b32 x, y; mov.b32 y, 0x7c007c00; min.f16x2 x, %1, y; cvt.rn.satfinite" + type + ".f16x2 %0, x; }",
            [](u32 a) {
              return u16(narrow(F, no_nan(widen(kF16, a >> 16)), Round::Even, true) << 8 |
                         narrow(F, no_nan(widen(kF16, a)), Round::Even, true));
            });
}

/// The ISA does not say what the low bits of a tf32 hold.
template <Round Mode, bool Finite>
void add_tf32(const SmallRows& small, const std::string& name, const std::string& modifiers) {
  small.add(name,
            "{ .reg .f32 x; .reg .b32 z; min.f32 x, %1, 0f7F800000; cvt" + modifiers +
                ".tf32.f32 z, x; and.b32 %0, z, 0xffffe000; }",
            [](float a) { return converted<kTf32, Mode, Finite, false>(a) << 13; });
}

void add_singles(Rows& rows) {
  const std::string pairs = "{ .reg .b64 x, y, z; .reg .f32 t; mov.b64 x, {%1, %2}; mov.b64 y, {%2, %3}; ";
  // clang-format off
  const SmallRows packed{rows, "float_pair", 100, 1208};
  packed.add("f32x2_add_low", pairs + "add.rn.f32x2 z, x, y; mov.b64 {%0, t}, z; }", [](float a, float b, float) { return a + b; });
  packed.add("f32x2_mul_high", pairs + "mul.rn.f32x2 z, x, y; mov.b64 {t, %0}, z; }", [](float, float b, float c) { return b * c; });
  packed.add("f32x2_fma_high", pairs + "mov.b64 z, {%3, %1}; fma.rn.f32x2 z, x, y, z; mov.b64 {t, %0}, z; }", [](float a, float b, float c) { return std::fma(b, c, a); });
  const SmallRows mixed{rows, "float_mixed", 100, 1208};
  mixed.add("add_to_f32", "add.rn.f32.f16 %0, %1, %2;", [](Half a, float b) { return float(widen(kF16, a.bits)) + b; });
  mixed.add("fma_to_f32", "fma.rn.f32.bf16 %0, %1, %2, %3;", [](BFloat a, BFloat b, float c) { return std::fma(float(widen(kBf16, a.bits)), float(widen(kBf16, b.bits)), c); });
  const SmallRows three{rows, "float_min_max3", 100, 1209};
  three.add("min3", "min.f32 %0, %1, %2, %3;", [](float a, float b, float c) { return float(least(least(a, b), c)); });
  three.add("max3", "max.f32 %0, %1, %2, %3;", [](float a, float b, float c) { return float(-least(least(-a, -b), -c)); });
  // clang-format on
}

}  // namespace

void add_small_float_rows(Rows& rows) {
  add_pairs<kF16>(rows, "f16");
  add_pairs<kBf16>(rows, "bf16");
  add_pair_conversions<kF16>(rows, "f16");
  add_pair_conversions<kBf16>(rows, "bf16");
  add_tiny<kE4m3>({rows, "fp8", 89, 1201}, "e4m3");
  add_tiny<kE5m2>({rows, "fp8", 89, 1201}, "e5m2");
  add_tiny<kE3m2>({rows, "fp6", 100, 1208, true}, "e3m2");
  add_tiny<kE2m3>({rows, "fp6", 100, 1208, true}, "e2m3");
  add_tiny<kE2m1>({rows, "fp4", 100, 1208, true}, "e2m1");
  add_tf32<Round::Away, false>({rows, "tf32"}, "cvt_tf32_rna", ".rna");
  add_tf32<Round::Away, true>({rows, "tf32", 80, 1201}, "cvt_tf32_finite", ".rna.satfinite");
  add_tf32<Round::Even, false>({rows, "tf32", 90}, "cvt_tf32_rn", ".rn");
  add_tf32<Round::Zero, false>({rows, "tf32", 90}, "cvt_tf32_rz", ".rz");
  add_singles(rows);
}

}  // namespace warpsmith
