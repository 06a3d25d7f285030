extern "C" __global__ void k(const unsigned* in, unsigned char arg, unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a;
  __shfl_xor_sync(0xffffffffu, 0u, 0);
  __match_any_sync(in[t], 0ull);
  int b = 2;
  do {
    b--;
    unsigned long long c = __shfl_down_sync(0xffffffffu, 1ull, 1u);
    a = c;
  } while ((b > 0) && (bool)arg);
  out[t] = a;
}
