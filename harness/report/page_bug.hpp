// One bug on a campaign's page. Its anchor is its id.
#pragma once

#include "harness/report/html.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

/// The head of the table whose rows are below.
Html index_head();
Html index_row(const Bug& bug);

Html bug_card(const MetBug& met);

}  // namespace warpsmith
