// Finds and probes the machine's NVRTCs.
#pragma once

#include "harness/compilers/toolkit.hpp"

namespace warpsmith {

/// As Compiler::choose, in the order of docs/compilers.md.
Toolkit choose_nvrtc(Sandbox& sandbox, const std::string& wanted);
std::vector<Toolkit> installed_nvrtcs(Sandbox& sandbox);
/// From the library's path or a folder above it.
Toolkit nvrtc_at(Sandbox& sandbox, const fs::path& path, const char* origin);

}  // namespace warpsmith
