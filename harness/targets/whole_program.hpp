// Runs a user's program in the sandbox, with its arguments and no input, in a folder with only itself and its data.
#pragma once

#include "harness/targets/target.hpp"

namespace warpsmith {

/// `watcher` is a command that runs it, such as compute-sanitizer. It works in a new folder under `folder`.
Outcome run_on_gpu(Sandbox& sandbox, const Execution& execution, const fs::path& folder,
                   std::vector<std::string> watcher = {});

/// For a program that was linked with the emulated runtime.
Outcome run_emulated(Sandbox& sandbox, const Execution& execution);

/// The library that a program links for that.
fs::path emulated_runtime();

}  // namespace warpsmith
