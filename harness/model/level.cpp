#include "harness/model/level.hpp"

#include <algorithm>

namespace warpsmith {

std::vector<std::string> Level::flags() const {
  std::vector<std::string> all = front_end;
  all.insert(all.end(), back_end.begin(), back_end.end());
  return all;
}

Levels rotation(std::span<const Level> levels) {
  Levels cycle;
  // All have their first turn before any has its second, so a short run meets each.
  for (unsigned turn = 0; true; ++turn) {
    const size_t before = cycle.size();
    std::ranges::copy_if(levels, std::back_inserter(cycle), [&](const Level& level) { return level.turns > turn; });
    if (cycle.size() == before) return cycle;
  }
}

}  // namespace warpsmith
