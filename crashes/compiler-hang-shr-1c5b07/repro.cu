// a self-feeding sum that indexes an array takes over 30 s to compile
//   nvcc -arch=sm_90 -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: the compiler does not end.

extern "C" __global__ void k(const unsigned* in, unsigned long long* out) {
  unsigned t = threadIdx.x;
  unsigned long long arr[3][2];
  unsigned a = 0u;
  for (int i = 0; i < 3; i++) {
    arr[i][1] = 0ull;
  }
  for (int j = 0; j != 30; j++) {
    a += (a + in[t]) & 0xfffffffeu;
  }
  out[t] = arr[(a >> 3) % 3u][1];
}

