extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __mul24((int)in[t], 0xffff) > 0;
}
