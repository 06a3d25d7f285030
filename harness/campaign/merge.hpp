// Joins campaigns into one folder, and groups their bugs.
#pragma once

#include <span>
#include <vector>

#include "harness/support/files.hpp"

namespace warpsmith {

/// Adds to `into` what it lacks of each source, so merging again changes nothing, and merging a campaign that has
/// grown adds the rest. The sources are only read. Returns notes for the user, such as on files that were left out.
/// Throws UsageError, before anything is written, for a source that is no campaign or has another set-up.
std::vector<std::string> merge_campaigns(std::span<const fs::path> sources, const fs::path& into);

/// Throws as merge_campaigns would, and writes nothing.
void check_mergeable(std::span<const fs::path> sources);

}  // namespace warpsmith
