struct Record {
  unsigned f0;
};

extern "C" __global__ void k(Record arg, int* out) {
  unsigned t = threadIdx.x;
  out[t] = ([&]() -> int { return -([=]() -> int { return (int)arg.f0; }()); }());
}
