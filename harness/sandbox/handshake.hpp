// How a GPU's executor is told which GPU to take, and what it answers first.
#pragma once

#include "harness/sandbox/run_protocol.hpp"

namespace warpsmith {

/// In the executor's environment: the GPU's number among the visible ones.
inline constexpr const char* kDeviceVariable = "WARPSMITH_EXECUTOR_DEVICE";

struct Handshake {
  u32 devices = 0;  ///< How many are visible.
  Device device{};
  std::string trouble{};  ///< Not empty: why it has no context. It ends then.
  static auto wire(auto& m) { return std::tie(m.devices, m.device, m.trouble); }
};

}  // namespace warpsmith
