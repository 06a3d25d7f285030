// The named sets of compiler options under which programs are built.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace warpsmith {

struct Configuration {
  std::string name;
  std::vector<std::string> options;
  /// How often it comes up in one cycle of a campaign's third level.
  unsigned turns = 1;
};

/// O0 to O3 come first, in that order.
std::span<const Configuration> configurations();

/// One cycle of the third level: each of `levels` but O0 and O3, as often as it has turns.
std::vector<Configuration> rotation(std::span<const Configuration> levels);

/// Throws UsageError for an unknown name.
const Configuration& configuration(std::string_view name);

/// Its options without those that only ptxas sees. Levels that agree in these have the same PTX.
std::vector<std::string> front_end_options(const Configuration& level);

/// From a list such as "O0,O3".
std::vector<Configuration> parse_levels(std::string_view list);

}  // namespace warpsmith
