// Reads a campaign's overview from its folder, also while the campaign runs.
#pragma once

#include "harness/report/overview.hpp"

namespace warpsmith {

/// Takes no lock, and changes no record. Throws UsageError if the folder holds no campaign.
Overview read_overview(const fs::path& folder);

}  // namespace warpsmith
