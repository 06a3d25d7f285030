static __device__ __forceinline__ unsigned long long ptx_shl_b64_u64(unsigned long long a, unsigned b) {
  unsigned long long r;
  asm("shl.b64 %0, %1, %2;" : "=l"(r) : "l"(a), "r"(b));
  return r;
}

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = ptx_shl_b64_u64((unsigned long long)(bool)t, 64u);
}
