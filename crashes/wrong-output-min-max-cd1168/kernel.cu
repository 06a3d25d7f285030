extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = max(min((int)in[t], (int)t), 0) == (int)t;
}
