struct Record {
  unsigned f0 : 24;
  int f1 : 15;
  unsigned f2 : 31;
  unsigned f3 : 29;
};
__constant__ unsigned long long table = {0ull};
static __device__ __forceinline__ void atom_add_f32_v4_u32(unsigned* a, unsigned* b, const unsigned* c, const unsigned* d) {
  asm volatile("{ .reg .b32 x<4>; lop3.b32 x0, %5, 2214592511, 1006632960, 0xea; lop3.b32 x1, %6, 2214592511, 1006632960, 0xea; lop3.b32 x2, %7, 2214592511, 1006632960, 0xea; lop3.b32 x3, %8, 2214592511, 1006632960, 0xea; .reg .b32 y<4>; lop3.b32 y0, %9, 2214592511, 1006632960, 0xea; lop3.b32 y1, %10, 2214592511, 1006632960, 0xea; lop3.b32 y2, %11, 2214592511, 1006632960, 0xea; lop3.b32 y3, %12, 2214592511, 1006632960, 0xea; st.v4.u32 [%4], {x0, x1, x2, x3}; atom.add.v4.f32 {%0, %1, %2, %3}, [%4], {y0, y1, y2, y3}; }" : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "l"(b), "r"(c[0]), "r"(c[1]), "r"(c[2]), "r"(c[3]), "r"(d[0]), "r"(d[1]), "r"(d[2]), "r"(d[3]) : "memory");
}

struct func_base {
  virtual __device__ unsigned run(unsigned a, unsigned (&arr)[4], Record rec, unsigned* ptr) const = 0;
};
struct func : func_base {
  __device__ __noinline__ unsigned run(unsigned a, unsigned (&arr)[4], Record rec, unsigned* ptr) const override;
};
__device__ __noinline__ unsigned func::run(unsigned a, unsigned (&arr)[4], Record rec, unsigned* ptr) const {
  unsigned t = threadIdx.x;
  unsigned arr2[4];
  for (unsigned i = 0u; i < 4u; i++) {
    arr[i] = 0u;
  }
  for (unsigned j = 0u; (j ^ (unsigned)table) < 4u; j++) {
    arr2[j] = 0u;
  }
  atom_add_f32_v4_u32(&arr[0], &ptr[t * 4u], &arr[0], &arr2[0]);
  return ((unsigned)rec.f0 ^ (unsigned)rec.f2) ^ (unsigned)rec.f3;
}

extern "C" __global__ void k(const unsigned* __restrict__ in, unsigned* out, unsigned* out2) {
  unsigned t = threadIdx.x;
  unsigned arr[2];
  Record rec;
  unsigned arr2[4];
  for (int i = 0; (i ^ (int)table) < 2; i++) {
    arr[0] = 0u;
  }
  rec.f0 = 0u;
  rec.f1 = t;
  rec.f2 = 0u;
  rec.f3 = 0u;
  static_cast<const func_base&>(func()).run(in[t], arr2, rec, &out[0]);
  for (int j = 0; (j ^ (int)table) < 2; j = in[32 + t]) {
    out2[t] = arr[j];
  }
}
