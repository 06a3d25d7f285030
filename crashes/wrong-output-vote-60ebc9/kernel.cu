extern "C" __global__ void k(const unsigned* in, unsigned* mem, int* out, int* out2) {
  unsigned t = threadIdx.x;
  __syncthreads();
  (bool)__any_sync(in[t], false);
  out[t] = 0;
  __shared__ bool is_last;
  __threadfence();
  __syncthreads();
  if (t == 0) {
    is_last = atomicAdd(mem, 1u) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last) {
    out2[t] = out[23];
  }
}
