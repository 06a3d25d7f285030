// The way of one batch: from seeds to failures, features and corpus entries.
#pragma once

#include "harness/campaign/supply.hpp"

namespace warpsmith {

/// The trial in which batches are tested. A usual kernel compiles in a fiftieth of its limit.
inline constexpr Trial kCampaignTrial{.minimal = true, .share_front_end = true, .compile_share = 0.1};

inline constexpr const char* kCompiling = "compiling";

/// More than there are cores, so that those stay busy while some wait for the GPU or the disk.
inline unsigned tester_threads(Lab& lab) { return lab.cores().count() + ((lab.cores().count() + 1) / 2); }

/// Tests the batch's seeds, and fills the batch in. Returns what the machine did to spoil
/// a program's test; mostly nothing.
std::string test_batch(Lab& lab, Supply& supply, std::span<const KnownBug> known, std::span<const Configuration> levels,
                       Trial trial, Batch& batch);

}  // namespace warpsmith
