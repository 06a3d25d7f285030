// The errors that end a command, each with its exit status. A message names the cause and the remedy.
#pragma once

#include <stdexcept>

namespace warpsmith {

inline constexpr int kExitDone = 0;
inline constexpr int kExitBug = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitMachine = 3;

/// Bad usage or input.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine cannot do what was asked. Never the compiler's fault.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Unwinds work that was told to stop.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("interrupted") {}
};

}  // namespace warpsmith
