extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __viaddmax_s32_relu(0, 0, abs((int)in[t]));
}
