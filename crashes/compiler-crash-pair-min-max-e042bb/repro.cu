// crash on `min.bf16x2` of constants
//   nvcc -arch=sm_90 -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: SIGSEGV at libnvrtc+0x737bc4.

static __device__ __forceinline__ unsigned bf16x2_min_u32(unsigned a, unsigned b) {
  unsigned r;
  asm("{ .reg .b32 x, y; min.bf16x2 x, %1, %2; mov.b32 y, 0x7f807f80; min.bf16x2 %0, x, y; }" : "=r"(r) : "r"(a), "r"(b));
  return r;
}

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = bf16x2_min_u32(0u, 0u);
}

