extern __shared__ volatile unsigned long long dynamic[];
__constant__ unsigned long long table = {0ull};
static __device__ __forceinline__ void barrier_sync_u32(unsigned a, unsigned b) {
  asm volatile("barrier.sync %0, %1;" :: "r"(a), "r"(b) : "memory");
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a = in[t];
  dynamic[t] = 0ull;
  for (unsigned i = 0u; 0 < (int)-a; i = 0u) {
    if (t) {
      a = dynamic[t];
    }
  }
  for (unsigned j = 0u; (j ^ (unsigned)table) < 3u; j++) {
    barrier_sync_u32(1u, 64u);
  }
  out[t] = 0u;
  __syncthreads();
}
