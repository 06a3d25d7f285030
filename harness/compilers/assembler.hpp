// ptxas as a compiler of its own, for sources that are PTX.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// Generated PTX goes to the ptxas inside NVRTC where there is one, since only there a crash or a hang shows its place.
/// A user's PTX goes to the program where there is one, since NVRTC would not take every directive.
const Compiler& assembler();

/// The same install, with its back end as the compiler.
Toolkit back_end_of(Toolkit toolkit);

}  // namespace warpsmith
