// Standalone reproducers for NVRTC and nvcc: repro.cu, repro_nvrtc.cpp and repro.sh.
#pragma once

#include "harness/compilers/compiler.hpp"
#include "harness/compilers/staged_reproducer.hpp"

namespace warpsmith {

FrontEndScript nvrtc_script();
Reproducer nvidia_reproducer(const Sample& sample, const std::string& title);
std::vector<std::string> nvidia_reproducer_environment(const Sample& sample, const Toolkit& toolkit);

}  // namespace warpsmith
