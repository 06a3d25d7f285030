static __device__ __forceinline__ void atom_add_bf16x2_v1_u32(unsigned* a, unsigned* b, const unsigned* c, const unsigned* d) {
  asm volatile("{ .reg .b32 x<1>; lop3.b32 x0, %2, 3221209087, 0, 0xea; .reg .b32 y<1>; lop3.b32 y0, %3, 3221209087, 0, 0xea; st.u32 [%1], x0; atom.add.noftz.bf16x2 %0, [%1], y0; }" : "=r"(a[0]) : "l"(b), "r"(c[0]), "r"(d[0]) : "memory");
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ unsigned shared[1024];
  signed char arr[3];
  unsigned a;
  unsigned b;
  unsigned c;
  for (int i = 0; i < 3; i++) {
    arr[i] = -__vsub2(1u, (unsigned)i);
  }
  arr[0] = arr[in[t]];
  a = 0u;
  b = 0u;
  atom_add_bf16x2_v1_u32(&c, &shared[t], &a, &b);
  out[t] = arr[0];
}
