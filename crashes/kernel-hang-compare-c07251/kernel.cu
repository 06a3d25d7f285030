extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a = t;
  unsigned char b = t;
  #pragma unroll 2
  for (int i = 0; i < 3; i++) {
    a += 0x7fffffffu;
    b = (unsigned)b ^ a;
  }
  out[t] = b;
}
