static __device__ __forceinline__ short ptx_sad_i16(short a, short b, short c) {
  short r;
  asm("sad.s16 %0, %1, %2, %3;" : "=h"(r) : "h"(a), "h"(b), "h"(c));
  return r;
}

extern "C" __global__ void k(signed char arg, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = ptx_sad_i16((short)0, (short)0, (short)arg);
}
