// Measures the morning's commands on a made-up store that is as large as a night's.
#pragma once

#include "generator/core/scalar.hpp"

namespace warpsmith {

struct NightSize {
  u64 programs = 5000000;
  u64 corpus = 50000;
  u64 features = 500000;
  u64 failures = 20000;
  u64 bugs = 100;
};

struct MorningSeconds {
  double status = 0;
  double report = 0;
  double merge = 0;
  double merge_again = 0;
};

/// Works in a temporary folder, which takes about 30 KB for each corpus entry.
MorningSeconds measure_morning(const NightSize& size);

}  // namespace warpsmith
