extern "C" __global__ void k(unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = __vimin3_u32(0u, 0xfffffdffu, 0u);
}
