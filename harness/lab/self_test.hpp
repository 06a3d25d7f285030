// Checks, before a campaign trusts it, that the lab passes a right kernel and notices a planted fault.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

/// Throws MachineError if it does not.
void self_test(const Lab& lab);

}  // namespace warpsmith
