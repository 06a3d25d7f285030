// What a child process does to itself before it touches a compiler, a driver or a kernel.
#pragma once

#include <string>
#include <vector>

namespace warpsmith {

/// The environment variables in which the parent passes the limits.
inline constexpr const char* kScratchVariable = "WARPSMITH_SCRATCH";
inline constexpr const char* kCpuSecondsVariable = "WARPSMITH_CPU_SECONDS";

/// The status of a child that could not do its job for reasons of the machine. Its message is on standard error.
inline constexpr int kChildCannotRun = 113;

/// No core dumps, a limit on CPU time and file size, no network, and no writes outside the scratch folder.
/// `devices` also allows writes to the GPU's device files. Returns the protections that this kernel lacks.
std::vector<std::string> confine(bool devices);

/// From here on no sockets, no new programs or processes, and no tracing. The CUDA driver needs some of these
/// until its context exists.
void seal();

}  // namespace warpsmith
