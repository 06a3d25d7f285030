extern "C" __global__ void k(const short* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = (short)-(unsigned)in[t];
}
