struct Record {
  unsigned __int128 f0;
};

extern "C" __global__ void k(const Record* in, unsigned long long* out, unsigned __int128* out2) {
  unsigned t = threadIdx.x;
  Record rec = in[0];
  out[t] = (int)(short)((unsigned)rec.f0 + (unsigned)(unsigned char)t);
  out2[t] = rec.f0;
}
