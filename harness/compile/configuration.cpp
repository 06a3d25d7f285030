#include "harness/compile/configuration.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

std::span<const Configuration> configurations() {
  // NVRTC has no -O0. The levels are those of ptxas, and only -G turns the NVVM optimizer off.
  static const std::vector<Configuration> all{
      {"O0", {"-Xptxas=-O0"}},
      {"O1", {"-Xptxas=-O1"}},
      {"O2", {"-Xptxas=-O2"}},
      {"O3", {"-Xptxas=-O3"}},
      {"debug", {"-G"}},
      {"dopt", {"-G", "--dopt=on"}},
      {"fc-min", {"-Ofc=min"}},
      {"fc-mid", {"-Ofc=mid"}},
      {"fc-max", {"-Ofc=max"}},
      {"low-registers", {"--maxrregcount=24"}},
      {"vectorize", {"--extra-device-vectorization"}},
      {"jump-tables", {"--jump-table-density=0"}},
  };
  return all;
}

const Configuration& configuration(std::string_view name) {
  std::string names;
  for (const Configuration& candidate : configurations()) {
    if (candidate.name == name) return candidate;
    names += (names.empty() ? "" : ", ") + candidate.name;
  }
  throw UsageError(fmt::format("there is no level {:?}; choose from {}", name, names));
}

std::vector<std::string> front_end_options(const Configuration& level) {
  std::vector<std::string> options = level.options;
  std::erase_if(options, [](const std::string& option) { return option.starts_with("-Xptxas"); });
  return options;
}

std::vector<Configuration> parse_levels(std::string_view list) {
  std::vector<Configuration> levels;
  for (const std::string& name : split(list, ',')) {
    const Configuration& level = configuration(trim(name));
    if (std::ranges::count(levels, level.name, &Configuration::name) == 0) levels.push_back(level);
  }
  return levels;
}

}  // namespace warpsmith
