static __device__ __forceinline__ short ptx_cvt_sat_i32(int a) {
  short r;
  asm("cvt.sat.s16.s32 %0, %1;" : "=h"(r) : "r"(a));
  return r;
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = ptx_cvt_sat_i32((int)-in[t]);
}
