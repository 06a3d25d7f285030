// Orders bugs furthest first: each next one is the least like all that are known or come before it.
// The method is that of Chen et al., "Taming Compiler Fuzzers", PLDI 2013.
#pragma once

#include "harness/grouping/similarity.hpp"

namespace warpsmith {

/// From this similarity on, a bug is a probable repeat.
inline constexpr double kProbableRepeat = 0.45;
inline constexpr size_t kNeighbours = 3;

/// Two bugs are as similar as their most similar samples.
struct Near {
  size_t bug = 0;
  double similarity = 0;
  size_t own_sample = 0;
  size_t its_sample = 0;
};

struct Ranked {
  size_t bug = 0;
  std::vector<Near> nearest{};  ///< Of those that are known or come before it. The most similar is first.
};

/// `bugs` has the samples of each bug, as places in `likeness`. The first `fresh` are ranked, and the rest are known.
/// Of two that are equally far, the earlier comes first.
std::vector<Ranked> rank_by_novelty(const Likeness& likeness, std::span<const std::vector<size_t>> bugs, size_t fresh);

}  // namespace warpsmith
