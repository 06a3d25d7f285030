// crash on a `lop3` of three zeros
//   nvcc -arch=sm_90 -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: SIGSEGV at libnvrtc+0x100e695.

static __device__ __forceinline__ unsigned ptx_lop3_128_u32(unsigned a, unsigned b, unsigned c) {
  unsigned r;
  asm("lop3.b32 %0, %1, %2, %3, 128;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
  return r;
}

extern "C" __global__ void k(long long* out) {
  if (ptx_lop3_128_u32(0u, 0u, 0u)) {
    out[0] = 0ll;
  }
}

