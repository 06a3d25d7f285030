static __device__ __forceinline__ unsigned ptx_vshl_u32_u32_u32_wrap_h1_h0_u32(unsigned a, unsigned b, unsigned c) {
  unsigned r;
  asm("vshl.u32.u32.u32.wrap %0.h1, %1.h0, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
  return r;
}

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = ptx_vshl_u32_u32_u32_wrap_h1_h0_u32(1u, 0u, 0u);
}
