extern "C" __global__ void k(unsigned long long arg, unsigned long long arg2, unsigned long long* out) {
  unsigned t = threadIdx.x;
  out[t] = ((int)arg2 < (int)arg) ? arg : arg2;
}
