// Records which operations and levels a campaign could test and has tested, and reads that back.
#pragma once

#include <deque>

#include "harness/campaign/store.hpp"
#include "harness/campaign/track.hpp"
#include "harness/report/coverage.hpp"

namespace warpsmith {

/// Stores what each language is made of, and why this campaign cannot test some of it.
void record_offer(Store& store, const std::deque<Track>& tracks);

/// Counts one program, with its outcome at each level.
void count_coverage(const AnyProgram& program, std::span<const Outcome> outcomes, Amounts& counts);

/// Takes no lock. Throws UsageError if the folder holds no campaign.
Coverage read_coverage(const fs::path& folder);

}  // namespace warpsmith
