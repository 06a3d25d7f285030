extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  bool a;
  bool b;
  __vibmin_u16x2(0u, in[t], &a, &b);
  out[t] = a;
}
