extern "C" __global__ void k(unsigned long long* out) {
  unsigned t = threadIdx.x;
  (bool)__syncthreads_or((bool)t);
  out[t] = (unsigned long long)(double)__int_as_float((int)(bool)t);
}
