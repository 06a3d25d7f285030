__constant__ unsigned short table[10] = {(unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1, (unsigned short)1};

extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __vminu2((unsigned)table[1], 0x12d11u);
}
