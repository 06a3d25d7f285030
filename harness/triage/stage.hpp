// Finds the part of the compiler that is at fault.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// Sets the stage of `blame`, and says there what the PTX computes. Its table of levels must be filled in.
void find_stage(const Lab& lab, const Sample& sample, Blame& blame, Meter* meter);

}  // namespace warpsmith
