extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  signed char arr[2];
  unsigned a = in[t];
  arr[0] = (signed char)0;
  if (t) {
    for (int i = 0; i < (int)(t % 2u); i++) {
      if (i < (int)a) {
        arr[i] = t;
      }
    }
  }
  out[t] = arr[0];
}
