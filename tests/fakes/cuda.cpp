// A fake CUDA driver for the fake NVRTC's cubins. Every CUDA kernel copies 32 words from its first argument to its
// second. Words in an optimized kernel's source make it fail in each way that a kernel or a GPU can.
#include <cuda.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "tests/fakes/emulating.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,performance-no-int-to-ptr,readability-inconsistent-declaration-parameter-name)
struct CUmod_st {
  std::string cubin;
  std::unique_ptr<EmulatedModule> emulated = EmulatedModule::of(cubin);
};

struct CUlinkState_st {
  std::string ptx;
};

struct CUfunc_st {
  std::string source;
  CUmodule module;
  std::string name;
};

namespace {

/// As on a real GPU, an error stays until the process ends.
CUresult sticky = CUDA_SUCCESS;
/// Until then the stream is busy, whatever has happened to its kernel.
std::optional<std::chrono::steady_clock::time_point> busy_until;

int own_device = 0;
const char* end_of_copy = nullptr;

/// FAKE_DRIVER_GPUS has a digit for each GPU: its major architecture, or 0 for one that makes no context.
std::string_view gpus() {
  const char* list = std::getenv("FAKE_DRIVER_GPUS");
  return list != nullptr ? list : "9";
}

/// With the file that FAKE_DRIVER_GONE names, all GPUs are gone; with that name and a number, that one is.
bool gone(const std::string& which = "") {
  const char* flag = std::getenv("FAKE_DRIVER_GONE");
  return flag != nullptr && (access(flag, F_OK) == 0 || access((flag + which).c_str(), F_OK) == 0);
}

/// Reading a pipe is the one way to have state across sandboxed processes.
bool coin() {
  char side = '0';
  const int pipe = open(std::getenv("FAKE_DRIVER_COINS"), O_RDONLY | O_NONBLOCK);
  const bool heads = read(pipe, &side, 1) == 1 && side == '1';
  close(pipe);
  return heads;
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) { return gone() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(gpus().size());
  return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = own_device = ordinal;
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice device) {
  if (gpus().at(device) == '0' || gone(std::to_string(device))) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  const char* lock = std::getenv("FAKE_DRIVER_EXCLUSIVE");
  return lock == nullptr || flock(open(lock, O_RDONLY), LOCK_EX | LOCK_NB) == 0 ? CUDA_SUCCESS
                                                                                : CUDA_ERROR_DEVICE_UNAVAILABLE;
}
CUresult cuCtxSetCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuCtxSetLimit(CUlimit /*limit*/, size_t /*value*/) { return CUDA_SUCCESS; }
CUresult cuFuncSetAttribute(CUfunction /*kernel*/, CUfunction_attribute /*attribute*/, int /*value*/) {
  return CUDA_SUCCESS;
}
CUresult cuStreamQuery(CUstream /*stream*/) {
  return busy_until && std::chrono::steady_clock::now() < *busy_until ? CUDA_ERROR_NOT_READY : sticky;
}
CUresult cuMemFree(CUdeviceptr /*memory*/) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream /*stream*/) { return sticky; }

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::strncpy(name, "Fake GPU", static_cast<size_t>(size));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? gpus().at(device) - '0' : 0;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && std::getenv("FAKE_DRIVER_EXCLUSIVE") != nullptr)
    *value = CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
  if (attribute == CU_DEVICE_ATTRIBUTE_MPS_ENABLED && std::getenv("FAKE_DRIVER_MPS") != nullptr) *value = 1;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  const char* other = std::getenv("FAKE_DRIVER_VERSION");
  *version = other != nullptr ? std::stoi(other) : 13000;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  static std::string text;
  text = "FAKE_ERROR_" + std::to_string(error);
  *name = text.c_str();
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (gone(std::to_string(own_device))) return CUDA_ERROR_UNKNOWN;
  // FAKE_DRIVER_LATER makes a GPU that is too new for the cubins. PTX starts with a comment.
  if (std::getenv("FAKE_DRIVER_LATER") != nullptr && *static_cast<const char*>(image) != '/')
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  const std::string_view text = static_cast<const char*>(image);
  if (text.starts_with("optimized") && text.find("RUN_UNLOADABLE") != std::string::npos)
    return CUDA_ERROR_INVALID_IMAGE;
  *module = new CUmod_st{static_cast<const char*>(image)};
  return sticky;
}

// The fake's JIT gives back the PTX. FAKE_DRIVER_JIT="word" makes it crash on PTX with that word.
CUresult cuLinkCreate(unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/, CUlinkState* state) {
  *state = new CUlinkState_st;
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType /*type*/, void* data, size_t size, const char* /*name*/,
                       unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/) {
  state->ptx.assign(static_cast<const char*>(data), size);
  const char* fatal = std::getenv("FAKE_DRIVER_JIT");
  if (fatal != nullptr && state->ptx.find(fatal) != std::string::npos) std::raise(SIGSEGV);
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState state, void** cubin, size_t* size) {
  *cubin = state->ptx.data();
  *size = state->ptx.size();
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  delete module;
  return sticky;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const std::string text = module->emulated ? "" : module->cubin;
  const size_t start = text.find(std::string(" ") + name + "\nnamespace");
  *function = new CUfunc_st{start == std::string::npos ? text : text.substr(start, text.find("#undef", start) - start),
                            module, name};
  return sticky;
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t size) {
  *memory = reinterpret_cast<CUdeviceptr>(std::malloc(size));
  return sticky;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  std::memcpy(reinterpret_cast<void*>(to), from, size);
  end_of_copy = reinterpret_cast<const char*>(to) + size;
  return sticky;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  std::memcpy(to, reinterpret_cast<void*>(from), size);
  return sticky;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid, unsigned /*grid_y*/, unsigned /*grid_z*/, unsigned x,
                        unsigned y, unsigned z, unsigned /*shared*/, CUstream /*stream*/, void** parameters,
                        void** /*extra*/) {
  if (EmulatedModule* emulated = kernel->module->emulated.get()) {
    if (!emulated->launch(kernel->name, grid, {x, y, z}, parameters, end_of_copy)) sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    return CUDA_SUCCESS;
  }
  const std::string& unit = kernel->module->cubin;
  auto has = [&](const char* word) {
    return unit.starts_with("optimized") && kernel->source.find(word) != std::string::npos;
  };
  // FAKE_DRIVER_PLAN="715" fails kernels that hold __brev with that error, and "715?" only when the coin says so.
  if (const char* plan = std::getenv("FAKE_DRIVER_PLAN")) {
    const bool fails = has("__brev(") && (std::strchr(plan, '?') == nullptr || coin());
    if (fails) sticky = static_cast<CUresult>(std::stoi(plan));
    return CUDA_SUCCESS;
  }
  auto* out = *static_cast<unsigned**>(parameters[1]);
  std::memmove(out, *static_cast<unsigned**>(parameters[0]), 32 * sizeof(unsigned));
  // The self-test's planted value, unless this GPU is to be one that hides it.
  if (kernel->source.find("^ (t == 7)") != std::string::npos && std::getenv("FAKE_DRIVER_BLIND") == nullptr)
    out[7] ^= 1;
  if (has("RUN_WRONG") || (has("RUN_FLAKY") && coin()) ||
      (has("RUN_JEALOUS") && unit.find("RUN_RIVAL") != std::string::npos))
    out[3] += 1;
  if (has("RUN_WHERE")) out[0] = static_cast<unsigned>(own_device);
  if (kernel->source.find("RUN_PRINT") != std::string::npos)
    std::puts(has("RUN_PRINT_WRONG") ? "two\nthree" : "two\none");
  if (has("RUN_OVERFLOW")) out[32] = 0;
  if (has("RUN_DRIVER_CRASH")) std::raise(SIGSEGV);
  if (has("RUN_TOO_BIG")) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if (has("RUN_BAD_CLUSTER")) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  if (has("RUN_LEAK")) sticky = CUDA_ERROR_TENSOR_MEMORY_LEAK;
  if (has("RUN_ILLEGAL")) sticky = CUDA_ERROR_ILLEGAL_INSTRUCTION;
  if (has("RUN_FAULT")) sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (has("RUN_LATE")) busy_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  if (has("RUN_ECC")) sticky = CUDA_ERROR_ECC_UNCORRECTABLE;
  if (has("RUN_HANG")) sticky = CUDA_ERROR_NOT_READY;
  return CUDA_SUCCESS;
}
// NOLINTEND(bugprone-reserved-identifier,performance-no-int-to-ptr,readability-inconsistent-declaration-parameter-name)
