// The CUDA driver, opened at run time.
#pragma once

#include <cuda.h>

#include "harness/children/child/library.hpp"
#include "harness/sandbox/handshake.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

struct DriverError : MachineError {
  DriverError(CUresult error, const std::string& text) : MachineError(text), code(error) {}
  CUresult code;
};

/// For the members of a Driver. Throws DriverError.
#define WARPSMITH_CALL(function, ...) check(WARPSMITH_FIND(library_, function)(__VA_ARGS__))

class Driver {
 protected:
  Driver() { WARPSMITH_CALL(cuInit, 0); }

  /// Makes a context on the GPU that the parent has chosen.
  void open_device() {
    CUcontext context = nullptr;
    WARPSMITH_CALL(cuDeviceGet, &device_, std::stoi("0" + environment(kDeviceVariable)));
    WARPSMITH_CALL(cuDevicePrimaryCtxRetain, &context, device_);
    WARPSMITH_CALL(cuCtxSetCurrent, context);
  }

  void check(CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    const char* name = nullptr;
    WARPSMITH_FIND(library_, cuGetErrorName)(result, &name);
    throw DriverError(result, name != nullptr ? name : "CUDA error " + std::to_string(result));
  }

  Library library_{environment("WARPSMITH_DRIVER").empty() ? "libcuda.so.1" : environment("WARPSMITH_DRIVER")};
  CUdevice device_ = 0;
};

}  // namespace warpsmith
