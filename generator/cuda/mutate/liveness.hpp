// Measures whether programs keep their values alive: would a wrong operation show in the output?
#pragma once

#include "generator/core/random.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Replaces one random operation that some thread executes by a random other one of the same types,
/// and says whether the output changes. Nothing if the changed program is not valid.
std::optional<bool> change_shows(const Program& program, Random& random);

}  // namespace warpsmith
