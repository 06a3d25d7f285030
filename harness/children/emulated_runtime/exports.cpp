// The calls of CUDA's runtime that most programs make. A program that needs another does not link, and goes unchecked.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>

#include "harness/children/emulated_runtime/device.hpp"

namespace {

warpsmith::emulated::Gpu& gpu() { return warpsmith::emulated::Gpu::only(); }

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};
thread_local std::vector<Configuration> configurations;

/// Of a small GPU that has no optional feature.
int attribute_of_device(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return gpu().architecture() / 10;
    case cudaDevAttrComputeCapabilityMinor: return gpu().architecture() % 10;
    case cudaDevAttrMultiProcessorCount: return 2;
    case cudaDevAttrWarpSize: return 32;
    case cudaDevAttrMaxThreadsPerBlock: return 1024;
    case cudaDevAttrMaxSharedMemoryPerBlock:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return 48 << 10;
    case cudaDevAttrMaxGridDimX: return 1 << 30;
    default: return 0;
  }
}

constexpr size_t kDeviceBytes = size_t{64} << 20;
constexpr size_t kPitchStep = 512;

void describe_device(cudaDeviceProp& device) {
  device = {};
  std::ranges::copy(std::string_view("warpsmith's emulator"), device.name);
  device.major = attribute_of_device(cudaDevAttrComputeCapabilityMajor);
  device.minor = attribute_of_device(cudaDevAttrComputeCapabilityMinor);
  device.multiProcessorCount = attribute_of_device(cudaDevAttrMultiProcessorCount);
  device.warpSize = attribute_of_device(cudaDevAttrWarpSize);
  device.maxThreadsPerBlock = device.maxThreadsPerMultiProcessor = attribute_of_device(cudaDevAttrMaxThreadsPerBlock);
  device.sharedMemPerBlock = device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor =
      static_cast<size_t>(attribute_of_device(cudaDevAttrMaxSharedMemoryPerBlock));
  std::ranges::copy(std::array{1024, 1024, 64}, device.maxThreadsDim);
  std::ranges::copy(std::array{attribute_of_device(cudaDevAttrMaxGridDimX), 65535, 65535}, device.maxGridSize);
  device.totalGlobalMem = kDeviceBytes;
}

}  // namespace

// All work is done at once, so there is never anything to wait for.
#define WARPSMITH_NOTHING(name, ...) \
  cudaError_t name(__VA_ARGS__) { return cudaSuccess; }
#define WARPSMITH_DOES(work) \
  {                          \
    work;                    \
    return cudaSuccess;      \
  }

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
// clang-format off
extern "C" {

void** __cudaRegisterFatBinary(void* /*code*/) {
  static void* handle = &gpu();
  return &handle;
}
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }
// These two get further arguments, which tell nothing that the PTX does not.
void __cudaRegisterFunction(void** /*handle*/, const char* stub, char* /*device*/, const char* name) { gpu().add_name(stub, name); }
void __cudaRegisterVar(void** /*handle*/, char* shadow, char* /*device*/, const char* name) { gpu().add_name(shadow, name); }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, void* /*stream*/)
    WARPSMITH_DOES(configurations.push_back({grid, block, shared_bytes}))
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void** stream) {
  *grid = configurations.back().grid;
  *block = configurations.back().block;
  *shared_bytes = configurations.back().shared_bytes;
  *stream = nullptr;
  configurations.pop_back();
  return cudaSuccess;
}
cudaError_t __cudaGetKernel(const void** kernel, const void* stub) WARPSMITH_DOES(*kernel = stub)
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, cudaStream_t /*stream*/)
    WARPSMITH_DOES(gpu().launch(kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, arguments, shared_bytes))
cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return cudaLaunchKernel(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
}

cudaError_t cudaMalloc(void** memory, size_t size) WARPSMITH_DOES(*memory = gpu().allocate(size))
cudaError_t cudaMallocAsync(void** memory, size_t size, cudaStream_t /*stream*/) { return cudaMalloc(memory, size); }
cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t width, size_t height) {
  *pitch = (width + kPitchStep - 1) / kPitchStep * kPitchStep;
  return cudaMalloc(memory, *pitch * height);
}
cudaError_t cudaMallocManaged(void** memory, size_t size, unsigned /*flags*/) WARPSMITH_DOES(*memory = gpu().allocate_managed(size))
cudaError_t cudaHostAlloc(void** memory, size_t size, unsigned /*flags*/) { return cudaMallocHost(memory, size); }
cudaError_t cudaMallocHost(void** memory, size_t size) WARPSMITH_DOES(*memory = gpu().allocate_pinned(size))
cudaError_t cudaFreeHost(void* memory) WARPSMITH_DOES(std::free(memory))
cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind /*kind*/) WARPSMITH_DOES(gpu().copy(to, from, size))
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind /*kind*/, cudaStream_t /*stream*/)
    WARPSMITH_DOES(gpu().copy(to, from, size))
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, cudaMemcpyKind /*kind*/) {
  for (size_t row = 0; row < height; ++row)
    gpu().copy(static_cast<char*>(to) + (row * to_pitch), static_cast<const char*>(from) + (row * from_pitch), width);
  return cudaSuccess;
}
cudaError_t cudaMemset(void* to, int value, size_t size) WARPSMITH_DOES(gpu().set(to, value, size))
cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t /*stream*/) WARPSMITH_DOES(gpu().set(to, value, size))
cudaError_t cudaMemcpyToSymbol(const void* to, const void* from, size_t size, size_t offset, cudaMemcpyKind /*kind*/)
    WARPSMITH_DOES(gpu().copy(gpu().symbol(to) + offset, from, size))
cudaError_t cudaMemcpyFromSymbol(void* to, const void* from, size_t size, size_t offset, cudaMemcpyKind /*kind*/)
    WARPSMITH_DOES(gpu().copy(to, gpu().symbol(from) + offset, size))

cudaError_t cudaGetDevice(int* device) WARPSMITH_DOES(*device = 0)
cudaError_t cudaGetDeviceCount(int* count) WARPSMITH_DOES(*count = 1)
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) WARPSMITH_DOES(*value = attribute_of_device(attribute))
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) WARPSMITH_DOES(*free = *total = kDeviceBytes)
cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) WARPSMITH_DOES(*address = gpu().symbol(symbol))
// Each major version has another layout of the record, and another name for this function.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) WARPSMITH_DOES(describe_device(*properties))
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  // Later versions have added members, so only the first are written.
  std::memset(attributes, 0, offsetof(cudaFuncAttributes, cacheModeCA));
  attributes->maxThreadsPerBlock = 1024;
  attributes->ptxVersion = attributes->binaryVersion = gpu().architecture();
  return cudaSuccess;
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* /*kernel*/, int /*threads*/, size_t /*shared_bytes*/, unsigned /*flags*/)
    WARPSMITH_DOES(*blocks = 1)
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) WARPSMITH_DOES(*stream = nullptr)
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) WARPSMITH_DOES(*event = nullptr)
cudaError_t cudaStreamCreate(cudaStream_t* stream) WARPSMITH_DOES(*stream = nullptr)
cudaError_t cudaEventCreate(cudaEvent_t* event) WARPSMITH_DOES(*event = nullptr)
cudaError_t cudaEventElapsedTime(float* time, cudaEvent_t /*start*/, cudaEvent_t /*end*/) WARPSMITH_DOES(*time = 1)
const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "unknown error"; }
const char* cudaGetErrorName(cudaError_t error) { return error == cudaSuccess ? "cudaSuccess" : "cudaErrorUnknown"; }

WARPSMITH_NOTHING(cudaFree, void*)
WARPSMITH_NOTHING(cudaFreeAsync, void*, cudaStream_t)
WARPSMITH_NOTHING(cudaGetLastError)
WARPSMITH_NOTHING(cudaPeekAtLastError)
WARPSMITH_NOTHING(cudaSetDevice, int)
WARPSMITH_NOTHING(cudaDeviceReset)
WARPSMITH_NOTHING(cudaDeviceSynchronize)
WARPSMITH_NOTHING(cudaFuncSetAttribute, const void*, cudaFuncAttribute, int)
WARPSMITH_NOTHING(cudaStreamSynchronize, cudaStream_t)
WARPSMITH_NOTHING(cudaFuncSetCacheConfig, const void*, cudaFuncCache)
WARPSMITH_NOTHING(cudaDeviceSetLimit, cudaLimit, size_t)
WARPSMITH_NOTHING(cudaStreamQuery, cudaStream_t)
WARPSMITH_NOTHING(cudaEventQuery, cudaEvent_t)
WARPSMITH_NOTHING(cudaStreamDestroy, cudaStream_t)
WARPSMITH_NOTHING(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned)
WARPSMITH_NOTHING(cudaEventRecord, cudaEvent_t, cudaStream_t)
WARPSMITH_NOTHING(cudaEventSynchronize, cudaEvent_t)
WARPSMITH_NOTHING(cudaEventDestroy, cudaEvent_t)
}
// clang-format on
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
