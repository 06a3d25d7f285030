// Brings the finding.json of an earlier release up to the current format.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace warpsmith {

/// For formats 1 to 3. It leaves the member "format" as it is. Throws UsageError, or what the JSON library throws.
void migrate_finding(nlohmann::json& finding);

}  // namespace warpsmith
