#include "harness/report/plot.hpp"

#include <algorithm>
#include <cmath>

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

Html time_labels(double end) {
  struct Unit {
    double seconds;
    const char* name;
  };
  Unit unit{1, "s"};
  for (const Unit larger : {Unit{60, "m"}, Unit{3600, "h"}, Unit{86400, "d"}}) {
    if (end >= 2 * larger.seconds) unit = larger;
  }
  const double step = round_step(end / unit.seconds);
  Html out;
  for (int i = 0; i <= kSteps && i * step * unit.seconds <= end; ++i) {
    out += html(R"(<text x="{:.1f}%" y="100%" dy="18" text-anchor="middle">{}{}</text>)",
                100 * i * step * unit.seconds / end, rounded(i * step), i == 0 ? "" : unit.name);
  }
  return out;
}

}  // namespace

Html draw(const Plot& plot) {
  const double end = std::max(plot.points.back().seconds, 1.0);
  double highest = std::max(std::ranges::max(plot.points, {}, &Point::value).value, 1.0);
  for (const Point& point : plot.dashed) highest = std::max(highest, point.value);
  const double step = round_step(highest);
  const double top = step * std::ceil(highest / step);

  Html axes = time_labels(end);
  for (int i = 0; i <= kSteps && i * step <= top; ++i) {
    axes += html(R"(<line x2="100%" y1="{0:.1f}%" y2="{0:.1f}%"/>)"
                 R"(<text x="-8" y="{0:.1f}%" dy="4" text-anchor="end">{1}</text>)",
                 100 - 100 * i * step / top, rounded(i * step));
  }
  auto line_of = [&](std::span<const Point> points) {
    Html line;
    for (const Point& point : points)
      line += html("{:.2f},{:.2f} ", 100 * point.seconds / end, 100 - 100 * point.value / top);
    return line;
  };
  const Html dashed =
      plot.dashed.empty() ? Html{} : html(R"(<polyline class="dashed" points="{}"/>)", line_of(plot.dashed));
  // Only the inner picture is stretched; the labels are placed by percentages.
  return html(R"(<figure class="card plot"><figcaption><span>{0}</span> <b>{1}</b></figcaption>
<div><svg role="img" aria-label="{0} over time: {1}">{2}
<svg viewBox="0 0 100 100" preserveAspectRatio="none">
<polygon points="{4:.2f},100 {3}{5:.2f},100"/>{6}<polyline points="{3}"/></svg></svg></div></figure>
)",
              plot.title, plot.summary, axes, line_of(plot.points), 100 * plot.points.front().seconds / end,
              100 * plot.points.back().seconds / end, dashed);
}

}  // namespace warpsmith
