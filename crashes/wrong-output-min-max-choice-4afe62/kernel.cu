extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  bool a;
  bool b;
  __vibmax_u16x2(0u, 0u, &a, &b);
  out[t] = (unsigned)a + (unsigned)b;
}
