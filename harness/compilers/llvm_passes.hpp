// Stops clang's optimizer after any pass, with LLVM's -opt-bisect-limit.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

const PassControl& llvm_passes();

}  // namespace warpsmith
