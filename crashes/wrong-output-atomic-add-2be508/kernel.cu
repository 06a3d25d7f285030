extern "C" __global__ void k(const unsigned* in, unsigned long long* out) {
  unsigned t = threadIdx.x;
  __shared__ unsigned long long shared[1];
  if (in[t]) {
    shared[0] = 0ull;
  }
  __syncthreads();
  for (int i = 0; i < (int)blockDim.y; i = 1) {
    atomicAdd(&shared[0], (unsigned long long)t);
    __syncthreads();
  }
  out[t] = shared[0];
}
