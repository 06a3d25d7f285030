extern "C" __global__ void k(const unsigned __int128* in, int* out) {
  unsigned t = threadIdx.x;
  out[0] = __float_as_int((float)in[t]);
}
