extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __vimax3_s16x2_relu(0u, 0x80c87fu, 0u);
}
