extern "C" __global__ void k(const unsigned* in, const unsigned long long* in2, short arg, unsigned short arg2, unsigned* out, unsigned long long* out2) {
  unsigned t = threadIdx.x;
  __shared__ unsigned char shared[32];
  unsigned short arr[2][3];
  for (int i = 0; i < 2; i++) {
    for (int j = 0; j < 3; j++) {
      arr[i][j] = (unsigned short)0;
    }
  }
  for (int m = 0; m < 25; m += 5) {
    for (long long n = in2[32 + t]; n; n--) {
      if (0xff80 > arr[((unsigned)n ^ 1u) % 2u][(unsigned)n % 3u]) {
      } else {
        arr[((unsigned)n + 2u) % 2u][in[320 + t]] = in[352 + t];
      }
    }
  }
}
