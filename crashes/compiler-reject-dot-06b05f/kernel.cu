extern "C" __global__ void k() {
  if (__dp4a(0, 0, 0)) {
  }
}
