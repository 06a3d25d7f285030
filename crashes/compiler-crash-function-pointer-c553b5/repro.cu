// crash on a 32-byte load in a function that two kernels can call by pointer
//   nvcc --generate-code=arch=compute_100a,code=sm_100a -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: SIGSEGV at libnvrtc+0x1491128.

__device__ unsigned load(const unsigned* p) {
  unsigned a[8];
  asm volatile("ld.global.v8.u32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];" : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]), "=r"(a[4]), "=r"(a[5]), "=r"(a[6]), "=r"(a[7]) : "l"(p) : "memory");
  return a[0];
}

__device__ unsigned (*table[])(const unsigned*) = {load};

extern "C" __global__ void kernel0(const unsigned* in) { table[0](in); }
extern "C" __global__ void kernel1(const unsigned* in) { table[0](in); }

