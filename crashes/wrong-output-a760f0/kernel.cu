extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __vsub2(__vminu2(__vsubus2(in[t], 0x10000u), 0xffe00000u), 1u);
}
