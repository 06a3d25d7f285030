extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  int* ptr[3];
  int c;
  int d;
  unsigned a = 0u;
  short b = (short)2;
  c = 0;
  ptr[0] = &d;
  ptr[2] = &c;
  for (unsigned i = 0u; i < 3u; i++) {
    for (int j = 0; j < 8; j++) {
      b = (unsigned)b + (unsigned)(short)-a;
      a += t + (unsigned)b;
    }
  }
  out[t] = *ptr[(unsigned)b];
}
