static __device__ __forceinline__ void cp_async_ca8_partial_policy_u32(unsigned* a, const unsigned* b, unsigned c) {
  asm volatile("{ .reg .b64 policy; createpolicy.range.global.L2::evict_last.L2::evict_first.b64 policy, [%1], 16, 32; cp.async.ca.shared.global.L2::cache_hint [%0], [%1], 8, %2, policy; }" :: "r"((unsigned)__cvta_generic_to_shared(a)), "l"(b), "r"(c) : "memory");
}
static __device__ __forceinline__ void cp_async_commit() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}
static __device__ __forceinline__ void cp_async_wait_0() {
  asm volatile("cp.async.wait_group 0;" ::: "memory");
}

extern "C" __global__ void k(const unsigned* in, const unsigned* in2) {
  unsigned t = threadIdx.x;
  __shared__ __align__(16) unsigned shared[1024];
  cp_async_ca8_partial_policy_u32(&shared[in2[t] ^ 2u], &in[0], 0u);
  cp_async_commit();
  cp_async_wait_0();
}
