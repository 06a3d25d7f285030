// The findings that a user gives as known.
#pragma once

#include "harness/execute/lab.hpp"
#include "harness/triage/finding.hpp"

namespace warpsmith {

/// A line for the user. Called from any thread.
using Announce = std::function<void(const std::string&)>;

/// The findings under the folders that still fail in this lab, each as it fails here. A bug that this toolkit has
/// fixed must not swallow a new one.
std::vector<Finding> load_known(Lab& lab, std::span<const fs::path> roots, const Announce& announce);

}  // namespace warpsmith
