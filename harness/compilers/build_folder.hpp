// The folder in which a compiler that is a program does one build.
#pragma once

#include "harness/compilers/compiler.hpp"
#include "harness/model/whole_program.hpp"

namespace warpsmith {

/// What a whole program's build is called.
inline constexpr const char* kExecutable = kProgramName;

/// The name of each source: kernel.cu, and then unit2.cu and so on.
std::vector<std::string> source_names(size_t count);

/// Writes the request's sources, and returns the arguments that name them and the user's headers. nvcc hands its
/// arguments to a shell, so a path of the user's gets a link with a plain name.
std::vector<std::string> fill_build_folder(const fs::path& folder, const BuildRequest& request);

/// For the host compiler, in a build with the request's `runtime`.
inline constexpr std::array kHostChecks{"-fsanitize=address", "-fsanitize=undefined", "-fno-sanitize-recover=all"};

}  // namespace warpsmith
