extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = max((int)t, max((int)in[t], (int)-in[t]));
}
