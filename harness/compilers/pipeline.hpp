// Takes sources along a level's route: through the compiler, and then ptxas, nvJitLink or the driver.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// With `ptx`, the front end does not run. Only a level that shares its PTX takes that.
Build build_level(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request, const std::string& ptx = "");

/// Why the toolkit cannot build at the level, with the remedy.
std::optional<std::string> missing_for(const Toolkit& toolkit, const Level& level, bool other_ptxas);

/// The request with which a compiler that holds ptxas takes only the last step of a level.
BuildRequest for_own_back_end(BuildRequest request);

std::vector<std::string> linker_options(const BuildRequest& request);

}  // namespace warpsmith
