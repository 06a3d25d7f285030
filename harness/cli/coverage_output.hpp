// What a campaign has tested, on standard output.
#pragma once

#include "harness/cli/output.hpp"
#include "harness/report/coverage.hpp"

namespace warpsmith::cli {

Json coverage_json(const Coverage& coverage);
void print_coverage(const Coverage& coverage);

}  // namespace warpsmith::cli
