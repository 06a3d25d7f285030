static __device__ __forceinline__ unsigned ptx_bfi_u32(unsigned a, unsigned b, unsigned c, unsigned d) {
  unsigned r;
  asm("{ .reg .b32 p, n; and.b32 p, %2, 31; and.b32 n, %3, 31; bfi.b32 %0, %1, %4, p, n; }" : "=r"(r) : "r"(a), "r"(b), "r"(c), "r"(d));
  return r;
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a;
  unsigned b = 0u;
  int c = 2;
  while (c) {
    c--;
    a = ptx_bfi_u32(b, 0u, 4u, 0u);
    for (int i = in[t] % 5u; i >= 0; i--) {
      b += __umulhi(in[t], 5u);
    }
  }
  out[t] = a;
}
