// The calls of CUDA's runtime that most programs make. A program that needs another does not link, and goes unchecked.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>

#include "harness/emulated_runtime/device.hpp"

namespace {

warpsmith::emulated::Gpu& gpu() { return warpsmith::emulated::Gpu::only(); }

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};
thread_local std::vector<Configuration> configurations;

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

cudaError_t cudaMalloc(void** memory, size_t size) WARPSMITH_DOES(*memory = gpu().allocate(size))
cudaError_t cudaMallocAsync(void** memory, size_t size, cudaStream_t /*stream*/) { return cudaMalloc(memory, size); }
cudaError_t cudaMallocHost(void** memory, size_t size) WARPSMITH_DOES(*memory = gpu().allocate_pinned(size))
cudaError_t cudaFreeHost(void* memory) WARPSMITH_DOES(std::free(memory))
cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind /*kind*/) WARPSMITH_DOES(gpu().copy(to, from, size))
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind /*kind*/, cudaStream_t /*stream*/)
    WARPSMITH_DOES(gpu().copy(to, from, size))
cudaError_t cudaMemset(void* to, int value, size_t size) WARPSMITH_DOES(gpu().set(to, value, size))
cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t /*stream*/) WARPSMITH_DOES(gpu().set(to, value, size))
cudaError_t cudaMemcpyToSymbol(const void* to, const void* from, size_t size, size_t offset, cudaMemcpyKind /*kind*/)
    WARPSMITH_DOES(gpu().copy(gpu().symbol(to) + offset, from, size))
cudaError_t cudaMemcpyFromSymbol(void* to, const void* from, size_t size, size_t offset, cudaMemcpyKind /*kind*/)
    WARPSMITH_DOES(gpu().copy(to, gpu().symbol(from) + offset, size))

cudaError_t cudaGetDevice(int* device) WARPSMITH_DOES(*device = 0)
cudaError_t cudaGetDeviceCount(int* count) WARPSMITH_DOES(*count = 1)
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
WARPSMITH_NOTHING(cudaStreamDestroy, cudaStream_t)
WARPSMITH_NOTHING(cudaEventRecord, cudaEvent_t, cudaStream_t)
WARPSMITH_NOTHING(cudaEventSynchronize, cudaEvent_t)
WARPSMITH_NOTHING(cudaEventDestroy, cudaEvent_t)
}
// clang-format on
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
