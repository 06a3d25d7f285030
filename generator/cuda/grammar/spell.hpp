// Gives the nodes of a finished program their spellings.
#pragma once

#include "generator/cuda/grammar/policy.hpp"
#include "generator/cuda/program/spelling.hpp"

namespace warpsmith {

/// Draws a subset of the spellings of the policy's features, and puts each on some of the nodes that it fits.
void spell(Program& program, const Policy& policy, const Platform& platform, Random& random);

/// Gives one node another spelling, of a feature that the program has. Returns whether it has changed the program.
bool respell(Program& program, const Platform& platform, Random& random);

}  // namespace warpsmith
