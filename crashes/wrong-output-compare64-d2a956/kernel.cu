extern "C" __global__ void k(const unsigned* in, const unsigned long long* in2, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ long long shared[32];
  unsigned a;
  shared[t] = ~in2[t];
  if (in[t]) {
    for (unsigned i = 0u; t; i = 0u) {
    }
  } else {
    if (in2[t] == 1ull) {
      a = ~(unsigned)shared[t];
    }
  }
  out[t] = a;
}
