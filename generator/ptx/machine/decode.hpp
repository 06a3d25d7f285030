// Turns a function into Code.
#pragma once

#include "generator/ptx/machine/image.hpp"

namespace warpsmith::ptx {

/// Adds the variables that the body declares to the image. An instruction that is not understood throws
/// Unsupported only when a thread reaches it; a declaration does so here.
Code decode(Image& image, const Function& function);

}  // namespace warpsmith::ptx
