extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a = t;
  unsigned char b = (unsigned char)0;
  for (int i = 0; i < 2; i++) {
    if (a) {
      #pragma unroll 3
      for (int j = 0; j < (int)(-a % t); j++) {
        b = (unsigned)b + 1u;
      }
      a = 0u;
    } else {
      a = b;
    }
  }
  out[t] = a;
}
