// crash on a 32-byte load in a function that two kernels can call by pointer
//   nvcc repro_nvrtc.cpp -o repro_nvrtc -lnvrtc && ./repro_nvrtc
// Exit status: 1 or a signal if the bug shows, 0 if it does not, 2 if the test could not run.
#include <nvrtc.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

static const char* source = R"cuda(
#define k kernel0
namespace case0 {
static __device__ __forceinline__ void ld_v8_u32(unsigned* a, const unsigned* b) {
  asm volatile("ld.global.v8.u32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];" : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]), "=r"(a[4]), "=r"(a[5]), "=r"(a[6]), "=r"(a[7]) : "l"(b) : "memory");
}

static __device__ int func(unsigned a, int b, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  return 0;
}

static __device__ int func2(unsigned a, int b, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  unsigned c;
  ld_v8_u32(&c, &*ptr2);
  return 0;
}

__device__ int (*func3[])(unsigned b, int c, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) = {func, func2};

extern "C" __global__ void k(const unsigned* in) {
  unsigned a;
  unsigned b;
  unsigned long long c;
  func3[0](0u, 0, &a, &in[0], &b, &c);
}
}
#undef k

#define k kernel1
namespace case1 {
static __device__ unsigned func(unsigned a, long long b, int c, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  return 0u;
}

static __device__ unsigned func2(unsigned a, long long b, int c, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  return 0u;
}

__device__ unsigned (*func3[])(unsigned b, long long c, int d, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) = {func, func2};

extern "C" __global__ void k(const unsigned* in) {
  unsigned a;
  unsigned b;
  unsigned long long c;
  func3[0](0u, 0ll, 0, &a, &in[0], &b, &c);
}
}
#undef k

using case0::kernel0;
)cuda";
static std::vector<const char*> options = {"-arch=sm_100a", "-Xptxas=-O3"};

static nvrtcProgram program;

static std::vector<char> compile() {
  int major = 0, minor = 0;
  nvrtcVersion(&major, &minor);
  printf("compiling with NVRTC %d.%d; expected: it succeeds\n", major, minor);
  fflush(stdout);
  nvrtcCreateProgram(&program, source, "kernel.cu", 0, nullptr, nullptr);
  if (getenv("NVRTC_INCLUDE")) options.push_back(getenv("NVRTC_INCLUDE"));  // As in -I/usr/local/cuda/include.
  if (getenv("NVRTC_INCLUDE_CCCL")) options.push_back(getenv("NVRTC_INCLUDE_CCCL"));
  const nvrtcResult result = nvrtcCompileProgram(program, options.size(), options.data());
  size_t size = 0;
  if (result != NVRTC_SUCCESS) {
    nvrtcGetProgramLogSize(program, &size);
    std::vector<char> log(size + 1);
    nvrtcGetProgramLog(program, log.data());
    printf("%sactual: %s\n", log.data(), nvrtcGetErrorString(result));
    exit(result == NVRTC_ERROR_COMPILATION || result == NVRTC_ERROR_INTERNAL_ERROR ? 1 : 2);
  }
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  return cubin;
}

int main() {
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::seconds(20));
    printf("BUG: the compiler still runs after 20 seconds\n");
    fflush(stdout);
    _Exit(1);
  }).detach();
  compile();
  printf("OK: it compiles\n");
}
