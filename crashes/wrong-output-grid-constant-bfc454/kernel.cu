struct Record {
  unsigned f0;
  short f1;
  int f2[3];
};
struct Record2 {
  unsigned f0;
};

extern "C" __global__ void k(const __grid_constant__ Record2 arg, unsigned* out) {
  unsigned t = threadIdx.x;
  Record rec;
  rec.f0 = arg.f0;
  rec.f1 = (short)0;
  rec.f2[0] = 0;
  rec.f2[1] = 0;
  rec.f2[2] = 0;
  Record rec2 = rec;
  out[t] = rec2.f2[0];
}
