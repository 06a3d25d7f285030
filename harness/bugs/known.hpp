// The findings that a user gives as known.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/model/bug.hpp"

namespace warpsmith {

/// The findings under the folders that still fail in this lab, each as it fails here. A bug that this toolkit has
/// fixed must not swallow a new one.
std::vector<Bug> load_known(const Lab& lab, std::span<const fs::path> roots, const Announce& announce);

}  // namespace warpsmith
