// ptxas as a compiler of its own, for a user whose source is PTX.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

const Compiler& assembler();

}  // namespace warpsmith
