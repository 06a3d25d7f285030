static __device__ __forceinline__ int safe_abs_i32(int a) {
  return a < 0 ? (int)(-(unsigned)a) : a;
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a = in[t];
  if (safe_abs_i32((int)a) < 0) {
    a = 0u;
  }
  out[t] = a;
}
