extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  __shared__ unsigned short shared[32];
  short arr[2];
  unsigned short a;
  arr[0] = (short)0;
  shared[t] = arr[(int)in[t]];
  *((bool)t ? &shared[t] : &a) = (unsigned short)1;
  out[t] = shared[t];
}
