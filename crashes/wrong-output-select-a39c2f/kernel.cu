extern "C" __global__ void k(const unsigned* __restrict__ in, unsigned* mem, unsigned* out) {
  unsigned t = threadIdx.x;
  mem[t] = 0u;
  out[t] = (bool)t ? mem[t] : in[0];
}
