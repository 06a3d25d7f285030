extern "C" __global__ void __launch_bounds__(128) k(const unsigned long long* in, unsigned long long* out) {
  unsigned t = threadIdx.x;
  unsigned a = 0u;
  for (unsigned i = 0u; i < 2u; i++) {
    a ^= (unsigned)in[i * 96 + (t % 3u)];
  }
  out[t] = a;
}
