// Makes up a history that is as large as a year's.
#pragma once

#include "harness/history/history.hpp"

namespace warpsmith {

struct YearSize {
  u64 nights = 365;
  u64 bugs = 1000;
};

/// Each night has a build of its own, and replays all earlier bugs. The history has a full corpus.
void make_year(const fs::path& folder, const YearSize& size);

}  // namespace warpsmith
