// The messages between warpsmith and a process that runs kernels, on the GPU, on the host or in the emulator.
#pragma once

#include "generator/program/layout.hpp"
#include "harness/model/outcome.hpp"
#include "harness/support/wire.hpp"

namespace warpsmith {

template <>
struct wire::Members<Argument> {
  static auto of(auto& m) { return std::tie(m.bytes, m.by_value); }
};

template <>
struct wire::Members<Launch> {
  static auto of(auto& m) { return std::tie(m.shape, m.shared_bytes, m.stack_bytes, m.arguments); }
};

struct Device {
  std::string name;
  u32 arch = 0;
  std::string driver;
  bool exclusive = false;  ///< Only one process at a time may use it.
  u32 cuda = 0;            ///< The newest version that the driver knows, as in 1300.
  u32 ordinal = 0;
  static auto wire(auto& m) { return std::tie(m.name, m.arch, m.driver, m.exclusive, m.cuda, m.ordinal); }
};

struct KernelLaunch {
  std::string kernel;
  Launch launch;
  static auto wire(auto& m) { return std::tie(m.kernel, m.launch); }
};

struct RunRequest {
  std::string code;  ///< A cubin, or for the emulator the PTX.
  double watchdog_seconds = 1;
  std::vector<KernelLaunch> launches;
  static auto wire(auto& m) { return std::tie(m.code, m.watchdog_seconds, m.launches); }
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
    Hang,
    SourceFault,   ///< The host target saw the kernel break a rule of CUDA.
    DataRace,      ///< It saw two threads race.
    MachineFault,  ///< Nothing that a kernel can cause.
  };
  Result result = Result::Done;
  std::string message{};
  RunOutput output{};
  static auto wire(auto& m) { return std::tie(m.result, m.message, m.output); }
};

}  // namespace warpsmith
