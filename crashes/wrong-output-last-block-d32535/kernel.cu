extern "C" __global__ void __launch_bounds__(128) k(unsigned* mem, unsigned long long* out, unsigned long long* out2) {
  unsigned t = threadIdx.x;
  unsigned gid = blockIdx.x * blockDim.x + t;
  out[blockIdx.x * 96 + t] = gid;
  __shared__ bool is_last;
  __threadfence();
  __syncthreads();
  if (t == 0) {
    is_last = atomicAdd(mem, 1u) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last) {
    unsigned long long a = 0ull;
    for (unsigned i = 0u; i < 2u; i++) {
      a ^= out[i * 96 + (t % 3u)];
    }
    out2[t] = a;
  }
}
