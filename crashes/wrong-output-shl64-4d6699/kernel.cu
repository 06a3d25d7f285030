extern "C" __global__ void k(unsigned __int128* out) {
  unsigned t = threadIdx.x;
  out[t] = (__int128)t ^ ((__int128)((unsigned __int128)0xf7ffff81ull << 64 | 0ull) << (t & 1u));
}
