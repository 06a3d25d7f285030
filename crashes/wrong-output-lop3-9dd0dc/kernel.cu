static __device__ __forceinline__ unsigned ptx_lop3_105_u32(unsigned a, unsigned b, unsigned c) {
  unsigned r;
  asm("lop3.b32 %0, %1, %2, %3, 105;" : "=r"(r) : "r"(a), "r"(b), "r"(c));
  return r;
}

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = t ^ ptx_lop3_105_u32(0u, t, t);
}
