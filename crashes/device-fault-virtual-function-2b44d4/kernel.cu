struct Record {
  unsigned f0 : 24;
  int f1 : 15;
  unsigned f2 : 31;
  unsigned f3 : 29;
};
struct Record2 {
  unsigned short f0;
  unsigned f1[2];
  unsigned f2;
  unsigned f3;
};
__constant__ unsigned long long table = {0ull};
static __device__ __forceinline__ void atom_add_f32_v4_u32(unsigned* a, unsigned* b, const unsigned* c, const unsigned* d) {
  asm volatile("{ .reg .b32 x<4>; lop3.b32 x0, %5, 2214592511, 1006632960, 0xea; lop3.b32 x1, %6, 2214592511, 1006632960, 0xea; lop3.b32 x2, %7, 2214592511, 1006632960, 0xea; lop3.b32 x3, %8, 2214592511, 1006632960, 0xea; .reg .b32 y<4>; lop3.b32 y0, %9, 2214592511, 1006632960, 0xea; lop3.b32 y1, %10, 2214592511, 1006632960, 0xea; lop3.b32 y2, %11, 2214592511, 1006632960, 0xea; lop3.b32 y3, %12, 2214592511, 1006632960, 0xea; st.v4.u32 [%4], {x0, x1, x2, x3}; atom.add.v4.f32 {%0, %1, %2, %3}, [%4], {y0, y1, y2, y3}; }" : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "l"(b), "r"(c[0]), "r"(c[1]), "r"(c[2]), "r"(c[3]), "r"(d[0]), "r"(d[1]), "r"(d[2]), "r"(d[3]) : "memory");
}
static __device__ __forceinline__ unsigned atom_relaxed_cta_max_u32(unsigned* a, unsigned b) {
  unsigned r;
  asm volatile("atom.relaxed.cta.max.u32 %0, [%1], %2;" : "=r"(r) : "l"(a), "r"(b) : "memory");
  return r;
}
static __device__ __forceinline__ void fence_sc_gpu() {
  asm volatile("fence.sc.gpu;" ::: "memory");
}

static __device__ Record func(unsigned a, unsigned b, unsigned* ptr, Record rec) {
  int c = -(int)((unsigned)(int)((unsigned)(unsigned)rec.f3 * (unsigned)-(int)(unsigned)rec.f3) * (unsigned)~(unsigned)rec.f3);
  a += blockIdx.x - (unsigned)c;
  rec.f2 = (((unsigned)rec.f2 + a) ^ b) + (unsigned)c;
  return rec;
}

struct func2_base {
  virtual __device__ unsigned run(unsigned a, unsigned (&arr)[4], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) const = 0;
};
struct func2 : func2_base {
  __device__ __noinline__ unsigned run(unsigned a, unsigned (&arr)[4], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) const override;
};
__device__ __noinline__ unsigned func2::run(unsigned a, unsigned (&arr)[4], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) const {
  unsigned t = threadIdx.x;
  unsigned gid = blockIdx.x * blockDim.x + t;
  unsigned arr2[4];
  unsigned arr3[4];
  unsigned arr4[4];
  int b = (int)arr[(a & 0x10000000u) & 3u] | (int)a;
  fence_sc_gpu();
  for (unsigned i = 0u; (i ^ (unsigned)table) < 4u; i++) {
    arr3[i] = __vimax3_u16x2(arr[(unsigned)__viaddmax_s32_relu((int)arr[0], b, (int)a) & 3u], (unsigned)b, a) + i;
  }
  for (unsigned j = 0u; (j ^ (unsigned)table) < 4u; j++) {
    arr4[j] = (unsigned)__vimax_s32_relu((int)a, b) ^ a;
  }
  atom_add_f32_v4_u32(&arr2[0], &ptr3[(gid * 8u) + 4u], &arr3[0], &arr4[0]);
  a += ((arr2[0] ^ arr2[1]) ^ arr2[2]) + arr2[3];
  a ^= ((ptr3[(gid * 8u) + 4u] ^ ptr3[((gid * 8u) + 4u) ^ 1u]) + ptr3[((gid * 8u) + 4u) + 2u]) - ptr3[((gid * 8u) + 4u) + 3u];
  return ((((gid ^ (unsigned)b) ^ (unsigned)rec.f0) ^ (unsigned)(int)rec.f1) ^ (unsigned)rec.f2) - (unsigned)rec.f3;
}

extern "C" __global__ void k(const unsigned* in, const unsigned* __restrict__ in2, const unsigned* in3, unsigned arg, Record2 arg2, unsigned arg3, unsigned* out, unsigned* out2) {
  unsigned t = threadIdx.x;
  unsigned gid = blockIdx.x * blockDim.x + t;
  __shared__ unsigned shared[64];
  __shared__ int shared2[64];
  __shared__ unsigned shared3[1];
  __shared__ unsigned shared4[2];
  __shared__ unsigned shared5[1024];
  __shared__ unsigned long long shared6[4];
  unsigned arr[6];
  Record rec;
  unsigned arr2[4];
  unsigned a = in2[gid];
  int b = in2[128 + gid];
  int c = in2[256 + gid];
  for (int i = 0; (i ^ (int)table) < 6; i++) {
    arr[i] = ((unsigned)c | (unsigned)i) ^ (unsigned)i;
  }
  rec.f0 = 0u;
  if (t < arg3) {
    rec.f1 = a;
  }
  rec.f2 = arr[5];
  rec.f3 = c;
  shared[t] = arg2.f3;
  shared2[t] = shared[t];
  for (int j = 0; (j ^ (int)table) < 4; j++) {
    arr2[j] = (unsigned)j - (unsigned)j;
  }
  if (t < 1u) {
    shared3[t] = 0x40400000u;
  }
  if (t < 2u) {
    shared4[t] = c;
  }
  __syncthreads();
  int d = 14;
  do {
    d--;
    c = -(-0x62f9c4deu);
    fence_sc_gpu();
    b += __viaddmin_s32_relu(shared2[t], (int)(unsigned char)gid, 0xff0100);
  } while (((d ^ (int)table) > 0) && ((((unsigned)c & 16u) == 0u) || ((unsigned)c <= 2u)));
  shared2[t] ^= (int)__viaddmin_u16x2(shared[t], __ldg(&in[(unsigned)c % 13u]), (unsigned)b);
  unsigned e = static_cast<const func2_base&>(func2()).run(__viaddmin_u32((unsigned)c, __viaddmin_s16x2(__vimax3_u32((unsigned)c, a, (unsigned)c), a, (unsigned)c), a), arr2, rec, &shared5[0], &in3[0], &out[0], &shared6[0]);
  b = (int)((unsigned)b + (unsigned)e);
  arr[((unsigned)b >> 6) % 6u] ^= (unsigned)((int)((((0x7fffffffull << 32) | (unsigned long long)arr2[3]) * (((unsigned long long)arg << 32) | (unsigned long long)(unsigned)__vimax3_s32_relu(c, (int)arg2.f0, c))) >> 16) + (bool)arr[1]);
  shared[t] -= (unsigned)(int)((unsigned)b * (unsigned)0x6fd0137b) * (unsigned)c;
  unsigned* ptr = &shared4[(t >> 5) % 2u];
  atom_relaxed_cta_max_u32(ptr, __vimax3_u32((unsigned)b, 0xfffffffcu, a));
  rec = func(__vimax3_u32((unsigned)c, arg, a), shared[t], &arr2[3], rec);
  for (int m = 0; (m ^ (int)table) < 6; m++) {
    out2[(3 + m) * 128 + gid] = arr[m];
  }
  __syncthreads();
}
