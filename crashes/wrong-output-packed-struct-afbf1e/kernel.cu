struct __attribute__((packed)) Record {
  int f0 : 13;
  int f1 : 12;
  int f2 : 24;
  int f3[2];
};

static __device__ __noinline__ Record func(Record rec) {
  return rec;
}

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  Record rec;
  rec.f0 = 0;
  rec.f1 = 0;
  rec.f2 = t;
  rec.f3[0] = 1;
  rec.f3[1] = 0;
  rec = func(rec);
  out[t] = (int)rec.f2;
}
