// One bug on a campaign's page. Its anchor is its id.
#pragma once

#include "harness/report/html.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

/// Its "row" in the index, and its "card".
nlohmann::json bug_markup(const MetBug& met);

}  // namespace warpsmith
