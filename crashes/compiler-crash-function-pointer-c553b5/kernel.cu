#define k kernel0
namespace case0 {
static __device__ __forceinline__ void ld_v8_u32(unsigned* a, const unsigned* b) {
  asm volatile("ld.global.v8.u32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];" : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]), "=r"(a[4]), "=r"(a[5]), "=r"(a[6]), "=r"(a[7]) : "l"(b) : "memory");
}

static __device__ int func(unsigned a, int b, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  return 0;
}

static __device__ int func2(unsigned a, int b, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  unsigned c;
  ld_v8_u32(&c, &*ptr2);
  return 0;
}

__device__ int (*func3[])(unsigned b, int c, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) = {func, func2};

extern "C" __global__ void k(const unsigned* in) {
  unsigned a;
  unsigned b;
  unsigned long long c;
  func3[0](0u, 0, &a, &in[0], &b, &c);
}
}
#undef k

#define k kernel1
namespace case1 {
static __device__ unsigned func(unsigned a, long long b, int c, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  return 0u;
}

static __device__ unsigned func2(unsigned a, long long b, int c, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  return 0u;
}

__device__ unsigned (*func3[])(unsigned b, long long c, int d, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) = {func, func2};

extern "C" __global__ void k(const unsigned* in) {
  unsigned a;
  unsigned b;
  unsigned long long c;
  func3[0](0u, 0ll, 0, &a, &in[0], &b, &c);
}
}
#undef k

using case0::kernel0;
