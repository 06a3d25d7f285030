// Gives a program that nvcc has built the device code of another level, with no new pass over the host's code.
#pragma once

#include <functional>
#include <optional>

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// Fills in the build's `device_code` and `machine_code`, from the files that nvcc has kept in the folder.
void collect_device_code(Build& build, const fs::path& folder, size_t sources);

/// Runs nvcc in a folder, with the request's options for that product and then these arguments.
using NvccRun =
    std::function<Build(const fs::path& folder, Product product, const std::vector<std::string>& arguments)>;

/// As Compiler::with_device_code.
std::optional<Build> replace_device_code(const NvccRun& run, const BuildRequest& request, const Build& host,
                                         const Build* front);

}  // namespace warpsmith
