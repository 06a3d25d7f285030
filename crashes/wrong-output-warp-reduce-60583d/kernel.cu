extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ int shared[2];
  if (in[64 + t]) {
    shared[t] = 0;
  }
  __syncthreads();
  __reduce_min_sync(in[32 + t], 0u);
  for (unsigned i = 0u; (int)i >= 0; i = in[t]) {
    atomicMax(&shared[0], (int)t);
  }
  __syncthreads();
  out[t] = shared[0];
}
