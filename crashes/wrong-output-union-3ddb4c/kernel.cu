struct Record {
  unsigned char f0;
  int f1;
};
union Record2 {
  int f0;
  Record f1;
};

static __device__ Record2 func(Record2 rec) {
  return rec;
}

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  Record2 rec;
  rec.f0 = 256;
  rec = func(rec);
  out[t] = rec.f0;
}
