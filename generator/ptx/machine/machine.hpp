// Runs a kernel of a PTX module on the CPU: block after block or cluster after cluster, and in each the threads by
// turns.
#pragma once

#include "generator/core/launch.hpp"
#include "generator/ptx/machine/image.hpp"
#include "generator/ptx/machine/observations.hpp"

namespace warpsmith::ptx {

/// The kernel would never end, or has run past its budget.
struct Hang : KernelError {
  using KernelError::KernelError;
};

/// A driver would turn the launch down.
struct BadLaunch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Two threads race. Only the sanitizer sees that.
struct Race : KernelError {
  using KernelError::KernelError;
};

struct Argument {
  std::string_view bytes;
  bool by_value = false;  ///< Otherwise the kernel gets a pointer to a buffer with these bytes.
  std::string_view name{};
  bool unset = false;
  std::optional<PlaceInRecord> held_in{};
};

struct Launch {
  std::string_view kernel;
  std::array<u32, 3> grid{1, 1, 1};
  std::array<u32, 3> block{1, 1, 1};
  u32 shared_bytes = 0;
  std::vector<Argument> arguments{};
  u64 steps = 0;  ///< The instructions that one thread may run; under the sanitizer, all together.
  SanitizerOptions sanitizer{};
  std::string* printed = nullptr;        ///< Takes what the kernel prints, unless it is null.
  AccessWatcher watcher{};               ///< Only under the sanitizer.
  Observations* observations = nullptr;  ///< Only under the sanitizer.
};

/// It has views of both.
Launch launch_for(std::string_view kernel, const warpsmith::Launch& given, u64 steps,
                  const SanitizerOptions& sanitizer);

struct Output {
  std::vector<std::string> buffers;  ///< One for each argument; empty for those passed by value.
  bool guards_intact = true;
  RunTrace trace{};
};

/// The same launch always gives the same result. Throws Fault, Hang, Race, BadLaunch or Unsupported.
Output emulate(Image& image, const Launch& launch);

class Sanitizer;
/// The same in memory that outlasts the launch. `sanitizer` may be null.
Output emulate(Image& image, const Launch& launch, Memory& memory, Sanitizer* sanitizer);
/// Throws Unsupported if there is none.
Routine& kernel_named(Image& image, std::string_view name);

}  // namespace warpsmith::ptx
