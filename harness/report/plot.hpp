// A quantity over a campaign's time, as inline SVG.
#pragma once

#include <vector>

#include "harness/report/html.hpp"

namespace warpsmith {

struct Point {
  double seconds = 0;
  double value = 0;
};

struct Plot {
  std::string title;
  std::string summary;          ///< The one figure to remember. It also stands for the picture where that is not seen.
  std::vector<Point> points;    ///< In order of time. There is at least one.
  std::vector<Point> dashed{};  ///< A second line, over the same time.
};

/// Fills the width that it is given, and keeps its labels at the size of the page's text.
Html draw(const Plot& plot);

}  // namespace warpsmith
