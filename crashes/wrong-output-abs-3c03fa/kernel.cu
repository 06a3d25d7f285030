extern "C" __global__ void k(unsigned* mem, unsigned* out) {
  unsigned t = threadIdx.x;
  mem[t] = abs((int)t);
  out[t] = (int)-(unsigned)abs((int)t) > -0x8000001;
}
