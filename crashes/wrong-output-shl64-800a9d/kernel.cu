extern "C" __global__ void k(const unsigned long long* in, unsigned long long* out) {
  unsigned t = threadIdx.x;
  out[t] = 1ull + (((unsigned long long)(((unsigned)in[t] ^ 0x7fffffffu) << 1) << 32) ^ (unsigned long long)t);
}
