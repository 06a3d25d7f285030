// A history as one HTML page, which needs no other file, no network and no script.
#pragma once

#include "harness/history/history.hpp"
#include "harness/report/coverage.hpp"

namespace warpsmith {

/// Every bug has a row, and the first hundred have a card. `coverage` is the last night's.
std::string history_page(const History& history, const Coverage& coverage);

}  // namespace warpsmith
