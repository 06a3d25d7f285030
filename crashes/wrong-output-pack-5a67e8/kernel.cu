static __device__ __forceinline__ unsigned ptx_pack_u16(unsigned short a, unsigned short b) {
  unsigned r;
  asm("mov.b32 %0, {%1, %2};" : "=r"(r) : "h"(a), "h"(b));
  return r;
}

extern "C" __global__ void k(const unsigned* in, unsigned* out, unsigned long long* out2) {
  unsigned t = threadIdx.x;
  unsigned long long a = t;
  int b = 0;
  for (unsigned i = 0u; (int)i <= 0; i = in[t]) {
    a = 0x6000002b00000000ull ^ (unsigned long long)(__umulhi(0u, 0u) ^ (unsigned)a);
    b += (int)((int)ptx_pack_u16((unsigned short)a, (unsigned short)1) > (int)a);
  }
  out2[t] = a;
  out[t] = b;
}
