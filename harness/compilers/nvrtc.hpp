// NVRTC, which compiles inside warpsmith-child.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

const Compiler& nvrtc();

}  // namespace warpsmith
