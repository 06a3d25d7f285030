// crash where a comparison of constant halves indexes a `__constant__` table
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
__constant__ unsigned char table[2] = {(unsigned char)0, (unsigned char)0};
static __device__ __forceinline__ unsigned ptx_setp_geu_bf16_bf16(unsigned short a, unsigned short b) {
  unsigned r;
  asm("{ .reg .pred p; setp.geu.bf16 p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(r) : "h"(a), "h"(b));
  return r;
}
static __device__ __forceinline__ unsigned ptx_setp_nan_f16_f16(unsigned short a, unsigned short b) {
  unsigned r;
  asm("{ .reg .pred p; setp.nan.f16 p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(r) : "h"(a), "h"(b));
  return r;
}
static __device__ __forceinline__ unsigned short to_bf16_f32(float a) {
  unsigned short r;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(r) : "f"(a));
  return r;
}
static __device__ __forceinline__ unsigned short to_f16_f32(float a) {
  unsigned short r;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(r) : "f"(a));
  return r;
}

extern "C" __global__ void k(const float* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = (bool)ptx_setp_geu_bf16_bf16(to_bf16_f32(in[t]), to_bf16_f32((float)(int)table[ptx_setp_nan_f16_f16(to_f16_f32(0.0f), to_f16_f32(0.0f))]));
}
)cuda";
static std::vector<const char*> options = { "-arch=sm_90", "-Xptxas=-O3" };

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
