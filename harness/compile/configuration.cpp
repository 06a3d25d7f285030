#include "harness/compile/configuration.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

std::span<const Configuration> configurations() {
  // NVRTC has no -O0. The levels are those of ptxas, and only -G turns the NVVM optimizer off.
  // Those with one turn nearly always give the machine code of O3. O1 never does, and needs no front end of its own.
  static const std::vector<Configuration> all{
      {"O0", {"-Xptxas=-O0"}, 0},
      {"O1", {"-Xptxas=-O1"}, 10},
      {"O2", {"-Xptxas=-O2"}, 1},
      {"O3", {"-Xptxas=-O3"}, 0},
      {"debug", {"-G"}, 3},
      {"dopt", {"-G", "--dopt=on"}, 1},
      {"fc-min", {"-Ofc=min"}, 4},
      {"fc-mid", {"-Ofc=mid"}, 4},
      {"fc-max", {"-Ofc=max"}, 3},
      {"low-registers", {"--maxrregcount=24"}, 4},
      {"vectorize", {"--extra-device-vectorization"}, 1},
      {"jump-tables", {"--jump-table-density=0"}, 1},
  };
  return all;
}

std::vector<Configuration> rotation(std::span<const Configuration> levels) {
  std::vector<Configuration> cycle;
  // All have their first turn before any has its second, so a short run meets each.
  for (unsigned turn = 0; true; ++turn) {
    const size_t before = cycle.size();
    std::ranges::copy_if(levels, std::back_inserter(cycle), [&](const Configuration& c) { return c.turns > turn; });
    if (cycle.size() == before) return cycle;
  }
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
