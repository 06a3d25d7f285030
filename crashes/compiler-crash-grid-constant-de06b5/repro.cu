// crash on a `volatile` copy of a `__grid_constant__` parameter
//   nvcc --generate-code=arch=compute_90a,code=sm_90a -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: SIGSEGV.

extern "C" __global__ void k(const unsigned* in, const __grid_constant__ int arg, unsigned* out) {
  unsigned t = threadIdx.x;
  volatile int a = arg;
  for (unsigned i = 0u; in[t]; i = 0u) {
    out[1] = 0u;
  }
  a = 0;
}

