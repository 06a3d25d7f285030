// ptxas, run as a program in the sandbox.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// `wanted` is a path, or the version of one that is installed, or empty for any. Throws UsageError or MachineError.
Ptxas choose_ptxas(Sandbox& sandbox, const std::string& wanted);

/// That of an install, if it has one that runs.
std::optional<Ptxas> ptxas_of(Sandbox& sandbox, const CudaParts& parts);
/// In rising order.
std::vector<int> ptxas_architectures(Sandbox& sandbox, const fs::path& ptxas);

/// The options that say how to compile, without the architecture.
std::vector<std::string> tuning_options(const BuildRequest& request);
/// All but the files.
std::vector<std::string> ptxas_options(const BuildRequest& request);

/// Runs the request's ptxas, or else the toolkit's.
Build run_ptxas(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx, const BuildRequest& request);

/// A build in two steps, with the time and the log of both, and the PTX of the first.
Build followed_by(Build first, const std::function<Build(const Compiled&)>& second);

}  // namespace warpsmith
