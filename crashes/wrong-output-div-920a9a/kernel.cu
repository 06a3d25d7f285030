extern "C" __global__ void k(const uchar2* in, uchar2* out) {
  unsigned t = threadIdx.x;
  unsigned a = 0u;
  uchar2 rec = in[0];
  for (int i = 0; i < 3; i++) {
    a += (unsigned)i;
    for (unsigned j = a % 2u; j < 2u; j++) {
      rec.x = -(unsigned)rec.x;
    }
  }
  out[t] = rec;
}
