extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = (unsigned short)min((int)max(in[t], 2u), 0);
}
