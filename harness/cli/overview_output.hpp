// A campaign's overview on standard output, as `status` and `merge` print it.
#pragma once

#include "harness/report/overview.hpp"

namespace warpsmith::cli {

void print_overview(const Overview& overview, const fs::path& folder, bool json);

}  // namespace warpsmith::cli
