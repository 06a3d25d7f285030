// Tests of floats beyond the six operators, and comparisons of halves.
#include <fmt/format.h>

#include <cmath>

#include "generator/cuda/program/operations/formats.hpp"
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <class F>
void add_classes(Rows& rows) {
  const size_t first = rows.size();
  // clang-format off
  append(rows, {
    {.name = "isnan", .cuda = "(bool)isnan({0})", .eval = [](F a) { return std::isnan(a); }},
    {.name = "isinf", .cuda = "(bool)isinf({0})", .eval = [](F a) { return std::isinf(a); }},
    {.name = "isfinite", .cuda = "(bool)isfinite({0})", .eval = [](F a) { return std::isfinite(a); }},
    {.name = "signbit", .cuda = "(bool)signbit({0})", .guarded = "{0} == {0} && signbit({0})",
     .eval = [](F a) { return !std::isnan(a) && std::signbit(a); }, .defined = [](F a) { return !std::isnan(a); }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) {
    rows[i].feature = Feature::FloatCompare;
    rows[i].family = "float_class";
  }
}

/// `Holds` has a bit for each of less, equal, greater and unordered.
template <FloatFormat F, u32 Holds>
bool compared(u32 a, u32 b) {
  const double x = widen(F, a);
  const double y = widen(F, b);
  return (Holds & (u32{x < y} | u32{x == y} << 1 | u32{x > y} << 2 | u32{std::isunordered(x, y)} << 3)) != 0;
}

template <class H, FloatFormat F, u32 Holds>
void add_half_comparison(Rows& rows) {
  constexpr std::array names{"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                             "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  const std::string_view type = info(scalar_of<H>()).name;
  const std::string test = fmt::format("setp.{}.{}", names[Holds], type);
  const size_t first = rows.size();
  rows.push_back({.name = ptx_row_name(test),
                  .ptx = "{ .reg .pred p; " + test + " p, %1, %2; selp.u32 %0, 1, 0, p; }",
                  .family = "half_compare",
                  .eval = [](H a, H b) { return u32{compared<F, Holds>(a.bits, b.bits)}; }});
  rows.push_back(instruction(fmt::format("set.{}.u32.{}x2", names[Holds], type), "pair_compare", [](u32 a, u32 b) {
    return (compared<F, Holds>(a, b) ? 0xffffU : 0) | (compared<F, Holds>(a >> 16, b >> 16) ? 0xffff0000 : 0);
  }));
  for (size_t i = first; i < rows.size(); ++i) {
    rows[i].feature = Feature::FloatCompare;
    rows[i].arch = std::is_same_v<H, Half> ? 53 : 90;
  }
}

}  // namespace

void add_float_test_rows(Rows& rows) {
  add_classes<float>(rows);
  add_classes<double>(rows);
  [&]<u32... I>(std::integer_sequence<u32, I...>) {
    (add_half_comparison<Half, kF16, I + 1>(rows), ...);
    (add_half_comparison<BFloat, kBf16, I + 1>(rows), ...);
  }(std::make_integer_sequence<u32, 14>{});
}

}  // namespace warpsmith
