// The messages between warpsmith and a process that runs kernels, on the GPU, on the host or in the emulator.
#pragma once

#include "generator/core/launch.hpp"
#include "harness/model/outcome.hpp"
#include "harness/support/wire.hpp"

namespace warpsmith {

template <>
struct wire::Members<Argument> {
  static auto of(auto& m) { return std::tie(m.name, m.bytes, m.by_value, m.unset, m.held_in); }
};

template <>
struct wire::Members<Launch> {
  static auto of(auto& m) { return std::tie(m.shape, m.shared_bytes, m.stack_bytes, m.arguments, m.grid_yz); }
};

struct Device {
  std::string name;
  u32 arch = 0;
  std::string driver;
  bool exclusive = false;  ///< Only one process at a time may use it.
  bool mps = false;        ///< Its clients share one server, so a fault in one may end the work of others.
  u32 cuda = 0;            ///< The newest version that the driver knows, as in 1300.
  u32 ordinal = 0;
  static auto wire(auto& m) { return std::tie(m.name, m.arch, m.driver, m.exclusive, m.mps, m.cuda, m.ordinal); }
};

struct KernelLaunch {
  std::string kernel;
  Launch launch;
  static auto wire(auto& m) { return std::tie(m.kernel, m.launch); }
};

/// What the host target lets a kernel do. Its process gets this in the environment.
enum class HostRules : u8 {
  Strict,   ///< Only what generated programs do.
  Cuda,     ///< A warp may meet from different places, and a shuffle may read a value that it does not use.
  Returns,  ///< Also, threads that have returned are not waited for.
};
inline constexpr const char* kRulesVariable = "WARPSMITH_HOST_RULES";

/// An emulated program finds its request in its working folder, and leaves the reply there.
inline constexpr const char* kRequestFile = "warpsmith-request";
inline constexpr const char* kReplyFile = "warpsmith-reply";

struct RunRequest {
  std::string code;  ///< A cubin, or for the emulator the PTX.
  double watchdog_seconds = 1;
  std::vector<KernelLaunch> launches;
  SanitizerOptions sanitizer{};

  /// The emulator's watchdog. One thread of a GPU runs no more than 1e9 instructions in a second. The sanitizer counts
  /// those of all threads, and takes a few seconds for its share.
  [[nodiscard]] u64 steps() const {
    return static_cast<u64>(std::min(watchdog_seconds, 1e6) * (sanitizer.enabled ? 2e8 : 1e9));
  }

  static auto wire(auto& m) { return std::tie(m.code, m.watchdog_seconds, m.launches, m.sanitizer); }
};

struct RunReply {
  enum class Result : u8 {
    Done,
    Unsupported,  ///< The emulator met something that it does not know. The process goes on.
    NotLoaded,    ///< The driver refuses the code. The process goes on.
    Skipped,      ///< The launch was turned down, as for needing too many registers. The process goes on.
    // After each of these the process ends.
    IllegalInstruction,
    Fault,
    Trap,  ///< Only the emulator tells it from other faults.
    Hang,

    SourceFault,   ///< The host target saw the kernel break a rule of CUDA.
    DataRace,      ///< It or the emulator saw two threads race.
    MachineFault,  ///< Nothing that a kernel can cause.
  };
  Result result = Result::Done;
  std::string message{};
  RunOutput output{};
  std::string place{};
  static auto wire(auto& m) { return std::tie(m.result, m.message, m.output, m.place); }
};

}  // namespace warpsmith
