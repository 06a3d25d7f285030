// Finds the optimizer's pass with which a bug begins, for a compiler that can be stopped after any.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// Adds the pass to the sample's blame and the IR to its listings. It does nothing for a bug of the back end.
void find_guilty_pass(const Lab& lab, Sample& sample, Meter* meter);

}  // namespace warpsmith
