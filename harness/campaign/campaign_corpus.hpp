// What `corpus minimize` takes from a campaign besides its corpus.
#pragma once

#include "harness/lab/lab_options.hpp"

namespace warpsmith {

/// Fills in what the user left open with the campaign's compiler, toolkit, flags and architecture.
LabOptions options_of_campaign(const fs::path& folder, LabOptions given);

/// The texts of the programs in its findings: first each bug's reduced one, then one more of each bug, and so on.
std::vector<std::string> failed_programs(const fs::path& folder, const Announce& announce);

}  // namespace warpsmith
