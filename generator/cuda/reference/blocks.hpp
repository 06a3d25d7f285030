// Runs the blocks one after another, or those of a cluster by turns, and lets their threads meet.
#pragma once

#include "generator/cuda/reference/thread.hpp"

namespace warpsmith {

void run_blocks(Machine& machine);

}  // namespace warpsmith
