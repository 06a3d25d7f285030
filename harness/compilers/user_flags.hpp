// What the user's own flags mean: to the oracle, and to the steps of a build that are not the compiler itself.
#pragma once

#include "generator/grammar/profile.hpp"

namespace warpsmith {

/// Throws UsageError for a flag that changes what is built, or under which generated programs are not well defined.
void check_flags(std::span<const std::string> flags);

Floats floats_under(std::span<const std::string> flags);

/// Whether one of them says if operations may be fused, so that warpsmith must not say it too.
bool sets_contraction(std::span<const std::string> flags);

/// What the flags mean to a ptxas that runs by itself.
std::vector<std::string> flags_for_ptxas(std::span<const std::string> flags);

}  // namespace warpsmith
