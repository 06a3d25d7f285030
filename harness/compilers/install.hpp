// Installs toolkits from conda-forge into the user's cache.
#pragma once

#include "harness/compilers/toolkit.hpp"

namespace warpsmith {

/// NVRTC, with the other parts of its version that conda-forge has.
Toolkit install_toolkit(Sandbox& sandbox, const std::string& version);

/// The parts that an install lacks, by name.
std::vector<std::string> missing_parts(const Toolkit& toolkit);

}  // namespace warpsmith
