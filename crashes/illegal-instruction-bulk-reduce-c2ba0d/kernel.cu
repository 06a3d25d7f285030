static __device__ __forceinline__ void bulk_commit() {
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}
static __device__ __forceinline__ void bulk_dec_u32(unsigned* a, const unsigned* b, unsigned c) {
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.dec.u32 [%0], [%1], %2;" :: "l"(a), "r"((unsigned)__cvta_generic_to_shared(b)), "r"(c) : "memory");
}
static __device__ __forceinline__ void bulk_wait_0() {
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}
static __device__ __forceinline__ void proxy_fence() {
  asm volatile("fence.proxy.async;" ::: "memory");
}

static __device__ __noinline__ void func(unsigned* ptr, unsigned* ptr2) {
  bulk_dec_u32(&*ptr2, &*ptr, 16u);
  bulk_commit();
  bulk_wait_0();
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ __align__(16) unsigned shared[4];
  if (in[32 + t]) {
    shared[t] = 0u;
    out[t] = 0u;
  }
  proxy_fence();
  __syncthreads();
  if (in[t]) {
    func(&shared[0], &out[0]);
  }
}

__global__ void also_func(unsigned* ptr, unsigned* ptr2) {
  func(ptr, ptr2);
}
