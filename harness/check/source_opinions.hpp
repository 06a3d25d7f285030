// The investigation of a finding whose source may be a user's.
#pragma once

#include "harness/triage/investigate.hpp"

namespace warpsmith {

/// As `investigate`. A user's source is also screened for faults.
void investigate_any(const Lab& lab, Sample& sample, const OtherToolkits& others);

}  // namespace warpsmith
