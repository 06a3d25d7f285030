// internal error C7907 where both predicates of `__vibmin_u16x2` are used
//   nvcc -arch=sm_90 -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: ptxas fatal : (C7907) Internal compiler error..

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  bool b;
  bool c;
  __vibmin_u16x2(0u, 0u, &b, &c);
  unsigned a = t + (unsigned)b;
  out[t] = (bool)in[t] ? (unsigned)c : a;
}

