extern "C" __global__ void k(const unsigned long long* in, unsigned long long* out) {
  unsigned t = threadIdx.x;
  out[t] = (in[t] << 63) + (unsigned long long)((long long)in[t] >> 1);
}
