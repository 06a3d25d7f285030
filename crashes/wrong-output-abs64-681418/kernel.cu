extern "C" __global__ void k(const unsigned long long* in, unsigned* out) {
  unsigned t = threadIdx.x;
  if ((unsigned long long)abs((long long)in[t]) <= 0x7fffffffffffffffull) {
    out[t] = 0u;
  }
}
