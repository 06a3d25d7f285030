// a function that is called by pointer stores to its local array through a uniform register that it has not set
//   nvcc repro_nvrtc.cpp -o repro_nvrtc -lnvrtc -lcuda && ./repro_nvrtc
// Exit status: 1 or a signal if the bug shows, 0 if it does not, 2 if the test could not run.
#include <cuda.h>
#include <nvrtc.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

static const char* source = R"cuda(
struct Record {
  unsigned long long f0 : 15;
  long long f1 : 58;
  int f2 : 32;
};
__constant__ unsigned long long table = {0ull};

static __device__ Record func(long long (&arr)[6], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) {
  unsigned arr2[4];
  for (unsigned i = 0u; (i ^ (unsigned)table) < 4u; i++) {
    arr2[i] = 0u;
  }
  rec.f0 = arr2[3];
  return rec;
}

__device__ Record (*func2[])(long long (&arr)[6], Record rec, unsigned* ptr, const unsigned* ptr2, unsigned* ptr3, unsigned long long* ptr4) = {func};

extern "C" __global__ void k(const unsigned* in, const unsigned* in2) {
  unsigned t = threadIdx.x;
  __shared__ int shared[32];
  __shared__ unsigned shared2[1024];
  long long arr[3];
  int i;
  Record rec;
  long long arr2[6];
  unsigned a;
  unsigned long long b;
  for (i = 0; (i ^ (int)table) < 3; i = in[32 + t]) {
    arr[i] = 0ll;
  }
  rec.f0 = 0ull;
  rec.f1 = 0ll;
  rec.f2 = 0;
  shared[t] = 0;
  for (int j = 0; j ^ (int)table; j++) {
    arr2[i] = 0ll;
  }
  func2[0](arr2, rec, &shared2[0], &in2[0], &a, &b);
  for (int m = 0; (m ^ (int)table) < 3; m = in[t]) {
  }
}
)cuda";
static std::vector<const char*> options = { "-arch=sm_90", "-Xptxas=-O3" };

static nvrtcProgram program;

static std::vector<char> compile() {
  int major = 0, minor = 0;
  nvrtcVersion(&major, &minor);
  printf("compiling with NVRTC %d.%d; expected: it succeeds\n", major, minor);
  fflush(stdout);
  nvrtcCreateProgram(&program, source, "kernel.cu", 0, nullptr, nullptr);
  if (getenv("NVRTC_INCLUDE")) options.push_back(getenv("NVRTC_INCLUDE"));  // As in -I/usr/local/cuda/include.
  if (getenv("NVRTC_INCLUDE_CCCL")) options.push_back(getenv("NVRTC_INCLUDE_CCCL"));
  const nvrtcResult result = nvrtcCompileProgram(program, options.size(), options.data());
  size_t size = 0;
  if (result != NVRTC_SUCCESS) {
    nvrtcGetProgramLogSize(program, &size);
    std::vector<char> log(size + 1);
    nvrtcGetProgramLog(program, log.data());
    printf("%sactual: %s\n", log.data(), nvrtcGetErrorString(result));
    exit(2);

  }
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  return cubin;
}

struct Argument {
  const char* name;
  bool by_value;
  std::vector<unsigned> words;     // Before the launch.
  std::vector<unsigned> expected;  // After it. Empty: unchanged.
};
static std::vector<Argument> arguments = {
    {"in", false,
     std::vector<unsigned>(64, 0x3),
     {}},
    {"in2", false,
     {0xa130caad, 0x2, 0x5a9241f5, 0xafb29a13, 0xffffffb3, 0xffffffff, 0x12d62bae, 0xffffff,
      0xa63b36ce, 0xdfbefd79, 0x0, 0x6bed466f, 0xd238c1c6, 0xe39df4da, 0x5e4d8ad6, 0x347c23e7,
      0xfffffff1, 0xfffff42e, 0x2653a6bd, 0x30122f88, 0x19e0cd3e, 0xfee7e3e2, 0xffffd540, 0xd2b5345f,
      0xda7c361c, 0xffffffe2, 0x7fffffff, 0x46aae5f8, 0xfffffff8, 0x1, 0xfffc0000, 0xfff7ffff,
      0xfffffffb, 0x3ffffff, 0x7261, 0xd3406ae5, 0x80000000, 0x843d230b, 0x31ec, 0xfffffffe,
      0xffff7f4a, 0xfffffff8, 0x98665c15, 0xfffffffe, 0xcd2c9b2e, 0x7fffffff, 0xe72b069b, 0xc13e2b8a,
      0x76f883b7, 0x7a86ba6b, 0x7e48ffb9, 0xf6394f0c, 0xbb0f96c6, 0x0, 0xffffff97, 0xa11e2bdd,
      0xfffffff9, 0x2, 0x82e0f115, 0x37fff, 0xef6e806c, 0x56243bc0, 0x6, 0xaa183e42,
      0x30003, 0xc1c45246, 0x3b2c7f6e, 0x9678e29d, 0xfffffff2, 0xfffffffa, 0xfb088e4c, 0x7827bb30,
      0xa24f658, 0x62, 0x2, 0x1000000, 0xd870fcd0, 0x56cb7939, 0xfffffff7, 0xdf0431ab,
      0x4f442682, 0xe6f6625b, 0x80000001, 0x34099dcf, 0xff7fffff, 0xff, 0x0, 0xffffff87,
      0xffffffe2, 0x14, 0x3137736b, 0xffff9d75, 0x3d2f3e14, 0x7c999a9d, 0x38259250, 0x67955ab7,
      0x29, 0xffffffff, 0xaa4e926c, 0x9bebf70d, 0x5a1c5268, 0x0, 0x5a25d244, 0x6396,
      0x7fffff, 0xacd39b65, 0xffffffff, 0x9868c6ad, 0xacb0ec85, 0xd, 0xdfffffff, 0x12f34e5d,
      0x6591aeb3, 0x800000, 0x375ba8b0, 0x25, 0x80000001, 0x63c59089, 0x7921d494, 0xfffffffe,
      0xf7bd36e1, 0x29d3e4d0, 0xb9aada8f, 0xffffffc9, 0xffff72bc, 0x53963afa, 0x0, 0xc8246654,
      0x6586b7d2, 0x58f038e6, 0xffffc3ff, 0x8001, 0x8bf8770c, 0x9aaeccdf, 0x2320ef53, 0x9c1a388f,
      0xb948eab9, 0x2fa50ef4, 0x11c1237d, 0xf127c836, 0x263a0df3, 0x909dc5e, 0x91774169, 0x80000001,
      0xffffffa3, 0x4b, 0x1b858a91, 0x0, 0x0, 0x535df12a, 0x60aaf3, 0x909ee654,
      0x48b0d6f7, 0xffffffc3, 0x80000001, 0x472f9ac2, 0x5, 0x7f, 0xfffffffa, 0x53a04d40,
      0xb1ef4e79, 0x8eb2c382, 0xfffffffc, 0x7, 0x7fffffff, 0x30031, 0x2f92a125, 0xffffffec,
      0x4911f3c, 0x1a, 0xdeb482c7, 0x10000, 0x2, 0x1568a351, 0xc6114c6e, 0x8,
      0xffff8000, 0x8843cab, 0xbf0d5793, 0x51fb, 0x31e8c1bf, 0x0, 0x200, 0x6e4d,
      0xfffffffd, 0xffffffff, 0x9051efc2, 0xbaee40cd, 0xffffffc2, 0xb42a25af, 0x9a377c5b, 0x6b,
      0x101, 0x800, 0xfffffffe, 0xffffffc5, 0xffffffc1, 0xb32889d4, 0x7f7fe337, 0xc497ad8b,
      0xb1c559ef, 0xffff8601, 0xf21a1f3d, 0xc8246aa8, 0x73648cb0, 0x17eed8e9, 0x30010bf5, 0xffff64df,
      0x67976eea, 0xfffffffe, 0xc814ea2, 0x7088, 0xffffffb4, 0xc87c23c7, 0x80000000, 0x1,
      0xfffffffc, 0x23ba, 0x9ad120bb, 0x3a3faac5, 0x6bdade96, 0x2a78, 0x3025cb91, 0x8fd711be,
      0x2ea65e62, 0xffffcba3, 0x2b4ee08f, 0x31f58c92, 0xffffffd4, 0x3bb7, 0xfffffff3, 0x5bc30e6d,
      0xffff7934, 0xb9fc0a4a, 0xfffffffe, 0xee2880d4, 0xf4d7b47d, 0x4e5aa391, 0xab519a2a, 0xfffffffe,
      0x60, 0x6671, 0xef668e24, 0xf9a7a409, 0x3f, 0x82b8b283, 0x61e78314, 0xfb06631,
      0x85516af7, 0x16, 0xffffffff, 0xeb948563, 0x80000000, 0xc99c6213, 0x942fca17, 0xfffffffe,
      0x2, 0x13262818, 0xe9257b52, 0x911cc40f, 0xffff6e1d, 0xea034bda, 0x41613514, 0xffffffbc,
      0xfffff33d, 0xf065c133, 0x3ee4c247, 0x22, 0x846bb825, 0x1, 0xc85e1370, 0xa,
      0xfffffffe, 0xafdff917, 0xcee96628, 0xfffffffe, 0x62, 0x8, 0xeaebf002, 0xfe5152c7,
      0x10001, 0xdf4b8e1c, 0xc7997d6c, 0x2, 0x3030303, 0x903cd817, 0x100d5, 0x7ffff,
      0xb2e55f29, 0xeabe8510, 0xf8fdefbe, 0x280f9261, 0xffff9fdd, 0x4a30a349, 0xb4be67a4, 0x80000000,
      0x44738016, 0x2, 0x5969, 0xe45ff682, 0x259b, 0xdae2e756, 0x1c618279, 0x748e2501,
      0x9f8ff252, 0x7fffffff, 0xf8cbb6f, 0x3c, 0x1, 0xa37708d1, 0xbb090ebe, 0x2,
      0x1, 0xd33adad9, 0x14a88843, 0x542d61ac, 0x6f77, 0x1d38d95e, 0x5, 0xf91220da},
     {}},
};

// Each buffer lies between two guard zones of this many words.
static const size_t guard = 64;

static std::vector<unsigned> guarded(std::vector<unsigned> words) {
  words.insert(words.begin(), guard, 0x5c5c5c5c);
  words.insert(words.end(), guard, 0x5c5c5c5c);
  return words;
}

static int count_wrong(const Argument& argument, std::vector<unsigned> actual) {
  const std::vector<unsigned> expected = guarded(argument.expected.empty() ? argument.words : argument.expected);
  int wrong = 0;
  for (size_t i = 0; i < actual.size(); i++) {
    if (actual[i] != expected[i] && wrong++ < 8) {
      printf("%s[%ld]: expected 0x%x, actual 0x%x\n", argument.name, (long)i - (long)guard, expected[i], actual[i]);
    }
  }
  return wrong;
}

static void finish(int status, const char* message, const char* detail = "") {
  printf("%s%s\n", message, detail);
  fflush(stdout);
  _Exit(status);  // A kernel that still runs would block a normal exit.
}

static const char* name_of(CUresult error) {
  const char* name = "an unknown error";
  cuGetErrorName(error, &name);
  return name;
}

static void need(CUresult error) {
  if (error != CUDA_SUCCESS) finish(2, "cannot tell: ", name_of(error));
}

static void open_context() {
  CUdevice device;
  CUcontext context;
  need(cuInit(0));
  need(cuDeviceGet(&device, 0));
  need(cuDevicePrimaryCtxRetain(&context, device));
  need(cuCtxSetCurrent(context));
}

int main() {
  const std::vector<char> cubin = compile();
  CUmodule module;
  CUfunction kernel;
  open_context();
  need(cuModuleLoadData(&module, cubin.data()));
  need(cuModuleGetFunction(&kernel, module, "k"));
  std::vector<CUdeviceptr> buffers(arguments.size());
  std::vector<void*> parameters;
  for (size_t i = 0; i < arguments.size(); i++) {
    parameters.push_back(arguments[i].by_value ? (void*)arguments[i].words.data() : &buffers[i]);
    if (arguments[i].by_value) continue;
    std::vector<unsigned> words = guarded(arguments[i].words);
    need(cuMemAlloc(&buffers[i], 4 * words.size()));
    need(cuMemcpyHtoD(buffers[i], words.data(), 4 * words.size()));
    buffers[i] += 4 * guard;
  }
  need(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 16384));
  need(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, parameters.data(), nullptr));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  auto state = cuStreamQuery(0);
  for (; state == CUDA_ERROR_NOT_READY; state = cuStreamQuery(0)) {
    if (std::chrono::steady_clock::now() > deadline) finish(1, "BUG: expected the kernel to end; it still runs after 2 seconds");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // 700 to 719 are the faults that a kernel can cause.
  if (state >= 700 && state <= 719) finish(1, "BUG: expected the kernel to end; it fails with ", name_of(state));
  need(state);
  int wrong = 0;
  for (size_t i = 0; i < arguments.size(); i++) {
    if (arguments[i].by_value) continue;
    std::vector<unsigned> words = guarded(arguments[i].words);
    need(cuMemcpyDtoH(words.data(), buffers[i] - 4 * guard, 4 * words.size()));
    wrong += count_wrong(arguments[i], words);
  }
  if (wrong != 0) printf("%d words are wrong\n", wrong);
  finish(wrong != 0, wrong != 0 ? "BUG: the output is wrong" : "OK: the output is right");
}
