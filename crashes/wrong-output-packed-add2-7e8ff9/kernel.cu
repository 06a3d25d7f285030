extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = (short)__vneg2(0u);
}
