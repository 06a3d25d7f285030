static __device__ __forceinline__ unsigned movmatrix_u32(unsigned a) {
  unsigned r;
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r) : "r"(a));
  return r;
}
static __device__ __forceinline__ unsigned ptx_add128_u32(unsigned* a, unsigned b, unsigned c, unsigned d, unsigned e, const unsigned* f) {
  unsigned r;
  asm("add.cc.u32 %1, %5, %9; addc.cc.u32 %2, %6, %10; addc.cc.u32 %3, %7, %11; addc.cc.u32 %4, %8, %12; addc.u32 %0, 0, 0;" : "=r"(r), "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "r"(b), "r"(c), "r"(d), "r"(e), "r"(f[0]), "r"(f[1]), "r"(f[2]), "r"(f[3]));
  return r;
}
static __device__ __forceinline__ unsigned ptx_bfi_u32(unsigned a, unsigned b, unsigned c, unsigned d) {
  unsigned r;
  asm("{ .reg .b32 p, n; and.b32 p, %2, 31; and.b32 n, %3, 31; bfi.b32 %0, %1, %4, p, n; }" : "=r"(r) : "r"(a), "r"(b), "r"(c), "r"(d));
  return r;
}

extern "C" __global__ void k(const unsigned* in, unsigned arg, unsigned long long* out) {
  unsigned t = threadIdx.x;
  int arr[3][4];
  unsigned arr2[4];
  unsigned long long a = 0ull;
  for (int i = 0; i < 3; i++) {
    arr[i][i] = (int)t + (i + 1);
  }
  unsigned b = movmatrix_u32(1u);
  #pragma unroll 2
  for (int j = 0; j < 3; j++) {
    arr2[0] = arr[j][j];
    arr2[1] = 0u;
    arr2[2] = 0u;
    arr2[3] = 0u;
    ptx_add128_u32(&arr2[0], ptx_bfi_u32(b, 0u, arg, 0u), (unsigned)(bool)arg, in[t], in[64 + t], &arr2[0]);
    a ^= (unsigned long long)(((arr2[0] ^ in[32 + t]) ^ in[96 + t]) ^ arr2[3]);
  }
  out[t] = a;
}
