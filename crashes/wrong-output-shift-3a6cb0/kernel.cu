extern "C" __global__ void k(const unsigned long long* __restrict__ in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = (unsigned)(-(int)in[t] >> 1) + 1u;
}
