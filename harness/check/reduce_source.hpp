// Reduces a user's PTX.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/model/sample.hpp"

namespace warpsmith {

/// Where the reference can vouch for the module, the result is a program like a generated one. Otherwise its lines are
/// cut for as long as it stays interesting. Nothing if the bug no longer shows.
std::optional<Sample> reduce_users_ptx(const Lab& lab, const Sample& sample, double seconds);

}  // namespace warpsmith
