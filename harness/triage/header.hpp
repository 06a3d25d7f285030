// Tells a fault of a header from one of the compiler.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

/// The lab, or its rival's, with a level at which undefined behaviour traps. Nothing if neither has one.
std::optional<std::pair<Lab, Level>> trapping_build(const Lab& lab);

/// The reference vouches for a program's own code. If a build with UBSan traps all the same, and in a header, the
/// optimizer was free to go wrong. This then sets the stage of `blame` to the header. It needs clang.
void find_faulty_header(const Lab& lab, const Sample& sample, Blame& blame, Meter* meter);

}  // namespace warpsmith
