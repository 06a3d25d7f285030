// The levels and flags that NVRTC and nvcc share.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

Levels nvidia_levels();

/// NVRTC's options for what a source needs. Findings store a source's needs in this spelling too.
std::vector<std::string> flags_for(const SourceNeeds& needs, bool minimal = false);
void read_needs(std::span<const std::string> flags, Case& subject);

/// NVRTC's options for a build.
std::vector<std::string> nvidia_options(const Toolkit& toolkit, const BuildRequest& request);

/// The option that makes nvcc stop at the product.
std::string nvcc_phase(const BuildRequest& request);

/// The options as nvcc spells them, without those that only NVRTC has.
std::vector<std::string> nvcc_options(std::span<const std::string> options);

}  // namespace warpsmith
