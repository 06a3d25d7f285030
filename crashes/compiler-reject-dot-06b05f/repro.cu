// `__dp4a` and `__dp2a` are left unresolved
//   nvcc -arch=sm_90 -Xptxas=-O3 -cubin repro.cu
// Expected: it compiles. Actual, with NVRTC: ptxas fatal : Unresolved extern function '_'.

extern "C" __global__ void k() {
  if (__dp4a(0, 0, 0)) {
  }
}

