// half and bfloat16, spelled in PTX so that no unit needs the heavy cuda_fp16.h.
#include <cmath>

#include "generator/cuda/program/operations/formats.hpp"
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <class H>
constexpr FloatFormat kFormatOf = std::is_same_v<H, Half> ? kF16 : kBf16;

template <class H>
double widen(H h) {
  return widen(kFormatOf<H>, h.bits);
}

template <class H>
H narrow(double value) {
  return {u16(narrow(kFormatOf<H>, value))};
}

template <class H>
H fused(double a, double b, double c) {
  return {u16(fused(kFormatOf<H>, a, b, c))};
}

template <class H>
void add_format(Rows& rows) {
  constexpr bool half = std::is_same_v<H, Half>;
  const std::string t(info(scalar_of<H>()).name);
  auto row = [&](const std::string& name, const std::string& ptx, const char* family, u32 arch, const Meaning& eval) {
    rows.push_back(
        {.name = name, .ptx = ptx, .feature = Feature::Half, .family = family, .arch = half ? 53 : arch, .eval = eval});
  };
  const std::string pairs =
      "{ .reg .b32 x, y, z; .reg .b16 t; mov.b32 x, {%1, %2}; mov.b32 y, {%2, %3}; mov.b32 z, {%3, %1}; fma.rn." + t +
      "x2 x, x, y, z; ";
  row("to_" + t, "cvt.rn." + t + ".f32 %0, %1;", "half_convert", 80, [](float a) { return narrow<H>(a); });
  row("to_f32", half ? "cvt.f32.f16 %0, %1;" : "{ .reg .b16 z; mov.b16 z, 0; mov.b32 %0, {z, %1}; }", "half_convert",
      80, [](H a) { return float(widen(a)); });
  row("add", "add.rn." + t + " %0, %1, %2;", "half_add", 90, [](H a, H b) { return fused<H>(widen(a), 1, widen(b)); });
  row("sub", "sub.rn." + t + " %0, %1, %2;", "half_add", 90, [](H a, H b) { return fused<H>(widen(a), 1, -widen(b)); });
  row("mul", "mul.rn." + t + " %0, %1, %2;", "half_mul", 90, [](H a, H b) { return narrow<H>(widen(a) * widen(b)); });
  row("neg", "neg." + t + " %0, %1;", "half_sign", 80, [](H a) { return narrow<H>(-widen(a)); });
  row("abs", "abs." + t + " %0, %1;", "half_sign", 80, [](H a) { return narrow<H>(std::fabs(widen(a))); });
  row("fma", "fma.rn." + t + " %0, %1, %2, %3;", "half_fma", 80,
      [](H a, H b, H c) { return fused<H>(widen(a), widen(b), widen(c)); });
  row("fma_pair_low", pairs + "mov.b32 {%0, t}, x; }", "half_fma", 80,
      [](H a, H b, H c) { return fused<H>(widen(a), widen(b), widen(c)); });
  row("fma_pair_high", pairs + "mov.b32 {t, %0}, x; }", "half_fma", 80,
      [](H a, H b, H c) { return fused<H>(widen(b), widen(c), widen(a)); });
}

}  // namespace

void add_half_rows(Rows& rows) {
  add_format<Half>(rows);
  add_format<BFloat>(rows);
}

}  // namespace warpsmith
