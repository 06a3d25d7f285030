extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a = __shfl_up_sync(0xffffffffu, 0u, 0u);
  __match_any_sync(in[t], 0u);
  unsigned b = __shfl_up_sync(0xffffffffu, 1u, 1u);
  out[t] = a ^ b;
}
