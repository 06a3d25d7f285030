// Installs toolkits from conda-forge into the user's cache.
#pragma once

#include "harness/compilers/toolkit.hpp"

namespace warpsmith {

Toolkit install_toolkit(Sandbox& sandbox, const std::string& version);

}  // namespace warpsmith
