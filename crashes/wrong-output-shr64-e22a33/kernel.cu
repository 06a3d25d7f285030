struct Record {
  short f0[3];
  unsigned f1;
};

extern "C" __global__ void k(Record arg, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = (0x1ffff53500000000ull ^ (unsigned long long)arg.f1) >> 16;
}
