struct Record {
  unsigned char f0;
};

struct func_base {
  virtual __device__ Record run(Record rec) const = 0;
};
struct func : func_base {
  __device__ Record run(Record rec) const override;
};
__device__ Record func::run(Record rec) const {
  return rec;
}

extern "C" __global__ void k() {
  Record rec;
  rec.f0 = (unsigned char)0;
  static_cast<const func_base&>(func()).run(rec);
}
