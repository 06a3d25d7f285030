// nvcc, run as a program in the sandbox.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

const Compiler& nvcc();

}  // namespace warpsmith
