extern "C" __global__ void k(const unsigned* in, unsigned* mem) {
  unsigned t = threadIdx.x;
  atomicSub(&mem[in[t]], t << 31);
}
