// Runs kernels on the GPU.
#include <fstream>
#include <thread>

#include "harness/children/child/driver.hpp"
#include "harness/children/child/roles.hpp"
#include "harness/sandbox/capture.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/sandbox/handshake.hpp"
#include "harness/support/files.hpp"
#include "harness/support/parallel.hpp"

namespace warpsmith {
namespace {

using Result = RunReply::Result;

/// Each buffer has at least this many bytes of pattern on either side, and is aligned to it.
constexpr size_t kGuardBytes = 256;
constexpr char kGuard = '\x5c';
constexpr int kFirstDriverToShowMps = 12030;

/// What an error says about a kernel that was launched. All others are the machine's.
Result result_of(CUresult error) {
  switch (error) {
    case CUDA_ERROR_ILLEGAL_INSTRUCTION: return Result::IllegalInstruction;
    case CUDA_ERROR_LAUNCH_TIMEOUT: return Result::Hang;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_LAUNCH_FAILED: return Result::Fault;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
    case CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING:
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_NOT_FOUND: return Result::Skipped;
    default: return Result::MachineFault;
  }
}

RunReply hang() { return {.result = Result::Hang, .message = "the kernel does not end"}; }

bool is_about_the_image(CUresult error) {
  return error == CUDA_ERROR_INVALID_IMAGE || error == CUDA_ERROR_INVALID_SOURCE || error == CUDA_ERROR_INVALID_PTX ||
         error == CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND || error == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED;
}

class Executor : Driver {
 public:
  explicit Executor(bool watched) : watched_(watched) {}

  Handshake open() {
    int count = 0;
    WARPSMITH_CALL(cuDeviceGetCount, &count);
    Handshake handshake{.devices = static_cast<u32>(count)};
    try {
      open_device();
      handshake.device = describe();
    } catch (const DriverError& error) {
      handshake.trouble = error.what();
    }
    return handshake;
  }

  [[nodiscard]] Device describe() const {
    std::array<char, 256> name{};
    int major = 0;
    int minor = 0;
    int cuda = 0;
    int mode = 0;
    WARPSMITH_CALL(cuDeviceGetAttribute, &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device_);
    WARPSMITH_CALL(cuDeviceGetName, name.data(), name.size(), device_);
    WARPSMITH_CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
    WARPSMITH_CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device_);
    WARPSMITH_CALL(cuDriverGetVersion, &cuda);
    int mps = 0;
    if (cuda >= kFirstDriverToShowMps)
      WARPSMITH_CALL(cuDeviceGetAttribute, &mps, CU_DEVICE_ATTRIBUTE_MPS_ENABLED, device_);
    std::string module;
    std::ifstream("/sys/module/nvidia/version") >> module;
    const std::string api = "CUDA " + std::to_string(cuda / 1000) + "." + std::to_string(cuda % 1000 / 10);
    return {name.data(),
            static_cast<u32>((major * 10) + minor),
            module.empty() ? api : module + " (" + api + ")",
            mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS,
            mps != 0,
            static_cast<u32>((cuda / 1000 * 100) + (cuda % 1000 / 10)),
            static_cast<u32>(device_)};
  }

  /// False once the context is no longer to be trusted.
  bool serve(RunRequest& request, const wire::Channel& channel) {
    CUmodule module = nullptr;
    for (KernelLaunch& job : request.launches) {
      RunReply reply;
      try {
        if (module == nullptr) WARPSMITH_CALL(cuModuleLoadData, &module, request.code.data());
        std::optional<CapturedOutput> printed;
        if (compares_printed(job.launch)) printed.emplace();
        reply =
            watched_ ? run_watched(module, job, request.watchdog_seconds) : run(module, job, request.watchdog_seconds);
        if (printed && reply.result == Result::Done) {
          // This makes the driver write its buffer out.
          WARPSMITH_CALL(cuStreamSynchronize, nullptr);
          if (!watched_) reply.output.buffers.back() = printed->buffer();
        }
      } catch (const DriverError& error) {
        reply = {.result = module == nullptr ? Result::MachineFault : result_of(error.code), .message = error.what()};
        // The driver may put off loading a kernel until it is needed.
        if (is_about_the_image(error.code)) reply.result = Result::NotLoaded;
      }
      channel.send(reply);
      if (reply.result > Result::Skipped) return false;
    }
    if (module != nullptr) WARPSMITH_CALL(cuModuleUnload, module);
    return true;
  }

 private:
  void reserve(size_t bytes) {
    if (bytes <= capacity_) return;
    if (arena_ != 0) WARPSMITH_CALL(cuMemFree, std::exchange(arena_, 0));
    capacity_ = std::max(bytes, size_t{4} << 20);
    WARPSMITH_CALL(cuMemAlloc, &arena_, capacity_);
  }

  [[nodiscard]] bool finishes(double watchdog_seconds) const {
    auto* query = WARPSMITH_FIND(library_, cuStreamQuery);
    const Stopwatch clock;
    for (bool late = false; true;) {
      const CUresult state = query(nullptr);
      if (state != CUDA_ERROR_NOT_READY) {
        check(state);
        return true;
      }
      // The last look comes after the deadline, so a pause of this process is not taken for a hang.
      if (late) return false;
      late = clock.seconds() > watchdog_seconds;
      if (clock.seconds() > 200e-6) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  /// `addresses` has one for each argument.
  void launch(CUmodule module, KernelLaunch& job, std::vector<CUdeviceptr>& addresses) {
    Launch& wanted = job.launch;
    if (wanted.stack_bytes > stack_bytes_)
      WARPSMITH_CALL(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, stack_bytes_ = wanted.stack_bytes);
    wanted.point_records_at(addresses);
    // The driver reads only as many as the kernel has.
    std::vector<void*> parameters;
    parameters.reserve(addresses.size());
    for (size_t i = 0; i < addresses.size(); ++i)
      parameters.push_back(wanted.arguments[i].by_value ? static_cast<void*>(wanted.arguments[i].bytes.data())
                                                        : &addresses[i]);
    CUfunction kernel = nullptr;
    WARPSMITH_CALL(cuModuleGetFunction, &kernel, module, job.kernel.c_str());
    if (wanted.asks_for_shared())
      WARPSMITH_CALL(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                     static_cast<int>(wanted.shared_bytes));
    const auto [x, y, z] = wanted.grid();
    const std::array<u32, 3>& block = wanted.shape.block;
    WARPSMITH_CALL(cuLaunchKernel, kernel, x, y, z, block[0], block[1], block[2], wanted.shared_bytes, nullptr,
                   parameters.data(), nullptr);
  }

  /// For compute-sanitizer, which knows only whole allocations and what has been copied into them. Nothing is read
  /// back.
  RunReply run_watched(CUmodule module, KernelLaunch& job, double watchdog_seconds) {
    std::vector<CUdeviceptr> addresses;
    for (const Argument& argument : job.launch.arguments) {
      CUdeviceptr& address = addresses.emplace_back();
      if (argument.by_value) continue;
      WARPSMITH_CALL(cuMemAlloc, &address, argument.bytes.size());
      if (!argument.unset) WARPSMITH_CALL(cuMemcpyHtoD, address, argument.bytes.data(), argument.bytes.size());
    }
    launch(module, job, addresses);
    if (!finishes(watchdog_seconds)) return hang();
    for (const CUdeviceptr address : addresses) {
      if (address != 0) WARPSMITH_CALL(cuMemFree, address);
    }
    return {};
  }

  /// All buffers travel in one copy each way, with their guards between them.
  RunReply run(CUmodule module, KernelLaunch& job, double watchdog_seconds) {
    std::vector<Argument>& arguments = job.launch.arguments;
    std::string image(kGuardBytes, kGuard);
    std::vector<CUdeviceptr> addresses;
    for (const Argument& argument : arguments) {
      addresses.push_back(image.size());
      if (argument.by_value) continue;
      image += argument.bytes;
      image.append((2 * kGuardBytes) - (image.size() % kGuardBytes), kGuard);
    }
    reserve(image.size());
    for (CUdeviceptr& address : addresses) address += arena_;
    WARPSMITH_CALL(cuMemcpyHtoD, arena_, image.data(), image.size());
    launch(module, job, addresses);
    if (!finishes(watchdog_seconds)) return hang();
    WARPSMITH_CALL(cuMemcpyDtoH, image.data(), arena_, image.size());

    RunReply reply;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const size_t size = arguments[i].by_value ? 0 : arguments[i].bytes.size();
      reply.output.buffers.push_back(image.substr(addresses[i] - arena_, size));
      image.replace(addresses[i] - arena_, size, size, kGuard);
    }
    reply.output.guards_intact = image.find_first_not_of(kGuard) == std::string::npos;
    return reply;
  }

  bool watched_;
  CUdeviceptr arena_ = 0;
  size_t capacity_ = 0;
  u32 stack_bytes_ = 0;
};

}  // namespace

void serve_executor(bool sealed) {
  confine(true);
  wire::Channel channel;
  Executor executor(!sealed);
  const Handshake handshake = executor.open();
  channel.send(handshake);
  if (!handshake.trouble.empty()) return;
  if (sealed) seal();
  while (auto request = channel.receive<RunRequest>()) {
    if (!executor.serve(*request, channel)) break;
  }
}

}  // namespace warpsmith
