// All that is found out about a sample after it has been reduced.
#pragma once

#include "harness/triage/blame.hpp"

namespace warpsmith {

/// Adds blame unless it is there, then evidence and listings, and runs the reproducer standalone.
void investigate(const Lab& lab, Sample& sample, const OtherToolkits& others, Meter* meter = nullptr);

/// Replaces its PTX and SASS, and the lines of them that are suspected.
void add_listings(const Lab& lab, Sample& sample, const OtherToolkits& others, Meter* meter = nullptr);

/// Runs repro.sh in an empty folder. The result remembers an earlier run that showed the bug.
/// With no toolkit, it says that the sample's own is not installed.
Verification verify(Sandbox& sandbox, const Sample& sample, const Toolkit* toolkit,
                    const std::optional<Ptxas>& ptxas = {});

}  // namespace warpsmith
