// A quantity over a campaign's time.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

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

/// For the page's template, with positions in percent.
nlohmann::json plot_data(const Plot& plot);

}  // namespace warpsmith
