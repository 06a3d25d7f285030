static __device__ __noinline__ signed char func(signed char a, int* ptr) {
  unsigned t = threadIdx.x;
  ptr[t] = (unsigned short)a;
  __syncthreads();
  return (signed char)0;
}

extern "C" __global__ void k(const unsigned long long* in, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ int shared[45];
  func((signed char)in[t], &shared[0]);
  out[t] = shared[0];
}
