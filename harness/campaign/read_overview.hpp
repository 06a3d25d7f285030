// Reads a campaign's overview from its folder, also while the campaign runs.
#pragma once

#include "harness/report/overview.hpp"

namespace warpsmith {

/// Takes no lock, and changes no record. Throws UsageError if the folder holds no campaign.
/// The findings under `known` count as neighbours, beside those that the campaign was given.
Overview read_overview(const fs::path& folder, std::span<const fs::path> known = {});

}  // namespace warpsmith
