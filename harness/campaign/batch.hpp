// The way of one batch: from seeds to failures, features and corpus entries.
#pragma once

#include "harness/campaign/supply.hpp"

namespace warpsmith {

inline constexpr const char* kCompiling = "compiling";
inline constexpr const char* kWaitingForGpu = "waiting for the GPU";

/// More than there are cores, so that those stay busy while some wait for the GPU or the disk.
inline unsigned tester_threads(const Lab& lab) { return lab.cores().count() + ((lab.cores().count() + 1) / 2); }

/// Tests the batch's seeds, and fills the batch in. Returns what the machine did to spoil
/// a program's test; mostly nothing.
std::string test_batch(Track& track, Supply& supply, std::span<const KnownBug> known, u64 round, const Levels& levels,
                       Trial trial, Batch& batch);

}  // namespace warpsmith
