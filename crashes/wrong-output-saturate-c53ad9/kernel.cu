static __device__ __forceinline__ short ptx_cvt_sat_i32(int a) {
  short r;
  asm("cvt.sat.s16.s32 %0, %1;" : "=h"(r) : "r"(a));
  return r;
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ unsigned shared[32];
  (&shared[0])[t] = ptx_cvt_sat_i32((int)-in[t]);
  out[t] = shared[t];
}
