// clang's CUDA, followed by a toolkit's ptxas.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// That of the build environment, or else the one on the PATH.
std::optional<fs::path> usual_clang();
const Compiler& clang();
/// Another build. It lives as long as the process.
const Compiler& clang_at(const fs::path& program);

/// What a program gives as its version of clang. Nothing for another program.
std::optional<std::string> clang_version(Sandbox& sandbox, const fs::path& program);

}  // namespace warpsmith
