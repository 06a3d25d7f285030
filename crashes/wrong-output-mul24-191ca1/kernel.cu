extern "C" __global__ void k(unsigned arg, unsigned long long* out) {
  unsigned t = threadIdx.x;
  out[t] = __mul24(641, (int)arg);
}
