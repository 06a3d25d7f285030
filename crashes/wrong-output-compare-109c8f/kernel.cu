extern "C" __global__ void k(const unsigned* in, unsigned long long* out) {
  unsigned t = threadIdx.x;
  volatile long long arr[4];
  #pragma unroll 1
  for (int i = 0; i < 4; i++) {
    arr[3] = (int)((unsigned)i + in[t]);
  }
  out[t] = arr[3];
}
