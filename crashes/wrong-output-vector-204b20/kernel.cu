struct Record2 {
  unsigned f0;
  unsigned f1[58];
};

extern "C" __global__ void k(Record2 arg, int4* out) {
  unsigned t = threadIdx.x;
  int4 rec;
  rec.x = arg.f0;
  rec.y = 0;
  rec.z = 0;
  rec.w = 0;
  out[t] = rec;
}
