// Set cover: the fewest programs that have all features between them, and of those the smallest.
#pragma once

#include "harness/feedback/features.hpp"

namespace warpsmith {

struct CoverItem {
  OutputFeatures features;
  size_t bytes = 0;
};

/// Indices of items, the one with most features first. None of them can be left out. The best cover is too costly to
/// find, but this one is never larger than the greedy one.
std::vector<size_t> smallest_cover(std::span<const CoverItem> items);

struct CoverStep {
  size_t item;
  size_t features;  ///< Of it and all before it.
};

/// Each item adds more features than any other would, until none adds any.
std::vector<CoverStep> most_valuable_first(std::span<const CoverItem> items);

}  // namespace warpsmith
