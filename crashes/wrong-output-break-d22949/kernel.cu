extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a = 0u;
  for (int i = 1; true; i--) {
    if ((int)(t - (unsigned)i) < (int)t) {
      break;
    }
    a = 1u;
  }
  out[t] = a;
}
