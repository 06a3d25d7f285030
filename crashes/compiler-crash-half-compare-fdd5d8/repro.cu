// crash where a comparison of constant halves indexes a `__constant__` table
//   nvcc -arch=sm_90 -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: SIGSEGV at libnvrtc+0xb33e54.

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

