// Tells builds of a compiler apart by their contents. Nightly builds share a version and often a path.
#pragma once

#include "harness/compilers/toolkit.hpp"

namespace warpsmith {

/// Sixteen hex digits, from the toolkit's programs and libraries and the `others`. Headers do not count, nor does the
/// place of a file. Throws MachineError if one cannot be read.
std::string fingerprint_of(const Toolkit& toolkit, std::span<const fs::path> others = {});

}  // namespace warpsmith
