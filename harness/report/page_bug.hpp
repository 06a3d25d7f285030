// One bug on a campaign's page. Its number is its place on the page, and its anchor.
#pragma once

#include "harness/report/html.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

/// The head of the table whose rows are below.
Html index_head();
Html index_row(const Bug& bug, size_t number);

Html bug_card(const MetBug& met, size_t number);

}  // namespace warpsmith
