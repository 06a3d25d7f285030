#include "harness/report/plot.hpp"

#include <algorithm>
#include <cmath>

#include "harness/report/html.hpp"
#include "harness/templates/templates.hpp"

namespace warpsmith {
namespace {

/// An axis has at most this many steps, so that its labels fit on a phone.
constexpr int kSteps = 4;

/// The least of 1, 2, 5, 10, 20, ... that covers the range.
double round_step(double range) {
  const double least = std::max(range / kSteps, 1.0);
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

Json tick(double at, const std::string& label) { return {{"at", fmt::format("{:.1f}", at)}, {"label", label}}; }

Json time_labels(double end) {
  struct Unit {
    double seconds;
    const char* name;
  };
  Unit unit{1, "s"};
  for (const Unit larger : {Unit{60, "m"}, Unit{3600, "h"}, Unit{86400, "d"}}) {
    if (end >= 2 * larger.seconds) unit = larger;
  }
  const double step = round_step(end / unit.seconds);
  Json out = Json::array();
  for (int i = 0; i <= kSteps && i * step * unit.seconds <= end; ++i)
    out.push_back(tick(100 * i * step * unit.seconds / end, rounded(i * step) + (i == 0 ? "" : unit.name)));
  return out;
}

}  // namespace

Json plot_data(const Plot& plot) {
  const double end = std::max(plot.points.back().seconds, 1.0);
  double highest = std::max(std::ranges::max(plot.points, {}, &Point::value).value, 1.0);
  for (const Point& point : plot.dashed) highest = std::max(highest, point.value);
  const double step = round_step(highest);
  const double top = step * std::ceil(highest / step);

  Json values = Json::array();
  for (int i = 0; i <= kSteps && i * step <= top; ++i)
    values.push_back(tick(100 - (100 * i * step / top), rounded(i * step)));
  auto across = [&](const Point& point) { return fmt::format("{:.2f}", 100 * point.seconds / end); };
  auto line_of = [&](std::span<const Point> points) {
    std::string line;
    for (const Point& point : points) line += fmt::format("{},{:.2f} ", across(point), 100 - (100 * point.value / top));
    return line;
  };
  return {{"title", plot.title},
          {"summary", plot.summary},
          {"times", time_labels(end)},
          {"values", values},
          {"line", line_of(plot.points)},
          {"dashed", line_of(plot.dashed)},
          {"start", across(plot.points.front())},
          {"end", across(plot.points.back())}};
}

}  // namespace warpsmith
