extern "C" __global__ void k(const unsigned* in, const __grid_constant__ int arg, unsigned* out) {
  unsigned t = threadIdx.x;
  volatile int a = arg;
  for (unsigned i = 0u; in[t]; i = 0u) {
    out[1] = 0u;
  }
  a = 0;
}
