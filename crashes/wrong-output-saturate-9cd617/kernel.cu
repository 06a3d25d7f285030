static __device__ __forceinline__ int ptx_sub_sat_i32(int a, int b) {
  int r;
  asm("sub.sat.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b));
  return r;
}

extern "C" __global__ void k(const unsigned* in, unsigned long long* mem) {
  unsigned t = threadIdx.x;
  mem[t] = ptx_sub_sat_i32((int)(in[t] + 1u), 1);
}
