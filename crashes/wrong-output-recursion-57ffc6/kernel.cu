static __device__ signed char func(unsigned a, unsigned short b) {
  if ((bool)a) {
    signed char c = func(a - 1u, (unsigned short)0);
    b = c;
  }
  return b;
}

extern "C" __global__ void k(const unsigned* in, unsigned* mem) {
  unsigned t = threadIdx.x;
  signed char a = func(in[32 + t], (unsigned short)1);
  mem[t] = a;
  __syncthreads();
  mem[in[t]] = 1u;
}
