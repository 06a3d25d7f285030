// A campaign as one HTML page, which needs no other file, no network and no script.
#pragma once

#include "harness/report/overview.hpp"

namespace warpsmith {

/// It holds no user name, host name or local path, so it can be passed on.
std::string report_page(const Overview& overview);

}  // namespace warpsmith
