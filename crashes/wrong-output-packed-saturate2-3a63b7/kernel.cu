extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __vsubss2(0u, 0x80000000u);
}
