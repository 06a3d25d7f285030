// Turns the text of a function into Code.
#pragma once

#include "harness/ptx/module.hpp"

namespace warpsmith::ptx {

/// Adds the variables that the body declares to the module. An instruction that is not understood throws
/// Unsupported only when a thread reaches it; a declaration does so here.
Code decode(Module& module, const Function& function);

}  // namespace warpsmith::ptx
