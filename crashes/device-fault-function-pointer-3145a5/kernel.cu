struct Record {
  unsigned long long f0 : 15;
  long long f1 : 58;
  int f2 : 32;
};
__constant__ unsigned long long table = {0ull};

static __device__ Record func(long long (&arr)[6], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  unsigned arr2[4];
  for (unsigned i = 0u; (i ^ (unsigned)table) < 4u; i++) {
    arr2[i] = 0u;
  }
  rec.f0 = arr2[3];
  return rec;
}

__device__ Record (*func2[])(long long (&arr)[6], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) = {func};

extern "C" __global__ void k(const unsigned* in, const unsigned* in2) {
  unsigned t = threadIdx.x;
  __shared__ int shared[32];
  __shared__ unsigned shared2[1024];
  long long arr[3];
  int i;
  Record rec;
  long long arr2[6];
  unsigned a;
  unsigned long long b;
  for (i = 0; (i ^ (int)table) < 3; i = in[32 + t]) {
    arr[i] = 0ll;
  }
  rec.f0 = 0ull;
  rec.f1 = 0ll;
  rec.f2 = 0;
  shared[t] = 0;
  for (int j = 0; j ^ (int)table; j++) {
    arr2[i] = 0ll;
  }
  func2[0](arr2, rec, &shared2[0], &in2[0], &a, &b);
  for (int m = 0; (m ^ (int)table) < 3; m = in[t]) {
  }
}
