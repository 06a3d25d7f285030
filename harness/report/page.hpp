// A campaign as one HTML page, which needs no other file, no network and no script.
#pragma once

#include "harness/report/coverage.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

/// User names, host names and local paths are taken out, so it can be passed on. Kernels stay as they are.
std::string report_page(const Overview& overview, const Coverage& coverage = {});

}  // namespace warpsmith
