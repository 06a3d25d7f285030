extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  bool b;
  bool c;
  __vibmin_u16x2(0u, 0u, &b, &c);
  unsigned a = t + (unsigned)b;
  out[t] = (bool)in[t] ? (unsigned)c : a;
}
