extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  unsigned a;
  unsigned b = 1u;
  if ((int)in[96 + t] < 0) {
    goto label1;
  }
  while (b) {
    b = in[64 + t];
    label1:;
    a = in[32 + t];
  }
  int c = __syncthreads_count((int)in[t] > (int)a);
  out[t] = c;
}
