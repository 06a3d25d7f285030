// in an unrolled loop, the PTX reads an address register before it is set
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
extern "C" __global__ void k(const unsigned* in, const unsigned long long* in2, short arg, unsigned short arg2, unsigned* out, unsigned long long* out2) {
  unsigned t = threadIdx.x;
  __shared__ unsigned char shared[32];
  unsigned short arr[2][3];
  for (int i = 0; i < 2; i++) {
    for (int j = 0; j < 3; j++) {
      arr[i][j] = (unsigned short)0;
    }
  }
  for (int m = 0; m < 25; m += 5) {
    for (long long n = in2[32 + t]; n; n--) {
      if (0xff80 > arr[((unsigned)n ^ 1u) % 2u][(unsigned)n % 3u]) {
      } else {
        arr[((unsigned)n + 2u) % 2u][in[320 + t]] = in[352 + t];
      }
    }
  }
}
)cuda";
static std::vector<const char*> options = {"-arch=sm_120a", "-Xptxas=-O3"};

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
    {"in",
     false,
     {0x69eefbe3, 0x6aab6ca9, 0xcc99eff4, 0xdc563f74, 0x36cd15f,  0x5dda9c2,  0x596bc14a, 0xec383d6e, 0x3f1b8d28,
      0x28c83df9, 0x47269265, 0x800001,   0x7f,       0xf3040c68, 0xbb4f60db, 0x33ed0129, 0xd9d950e5, 0x1e7bf02f,
      0x37333839, 0x1,        0x0,        0xd5963ca3, 0xaa2625d4, 0xdea86ea0, 0x63a11576, 0xc3b17baf, 0x1ea35e24,
      0x7e58dc43, 0xf878a2bf, 0x6dfe2bf2, 0x468a0e81, 0xc72faf21, 0x8,        0x7,        0x1,        0x9,
      0xfffffffd, 0x2,        0xfffffffc, 0xfffffff9, 0xfffffffd, 0x3,        0xfffffffc, 0xfffffffd, 0xffffffff,
      0xfffffffb, 0x6,        0x8,        0xfffffff8, 0x8,        0xfffffffd, 0x5,        0xffffffff, 0x5,
      0xfffffffa, 0x6,        0xfffffffa, 0x3,        0x6,        0x6,        0x2,        0x3,        0xfffffff8,
      0xfffffff9, 0x0,        0xfffffff3, 0x22b581a2, 0xb,        0x1000,     0x2,        0x2,        0xffffffff,
      0xcb4b224e, 0xca006e,   0x2,        0xb0711d60, 0xffffffff, 0x8000,     0xffff,     0x1,        0xa277f785,
      0x8000,     0x1,        0xfffff,    0xfffffffe, 0x5,        0xfa872f40, 0xffffffff, 0xf3dd5b76, 0xbc1bf473,
      0xf7498007, 0xa01e1907, 0x1,        0x40fe689f, 0x6bf28aa2, 0x7fffffff, 0x2441bdac, 0x62bb9fd2, 0xa0d758aa,
      0x771d559e, 0x421b0778, 0x446c11b8, 0xa81afd34, 0x81,       0x66c0f447, 0xa922b47e, 0xf853b9f2, 0xdf6430ca,
      0xffffffef, 0x5538b955, 0xc23956a7, 0xf4041abd, 0xcd59cd9a, 0x20dd1c57, 0x38227863, 0x10639c9,  0x68a8c354,
      0x4567dbdc, 0x542efdde, 0x28c516f1, 0x6b3a0128, 0x10001,    0x3d262ff7, 0x70d5126e, 0x38a4ed95, 0xe500346f,
      0xa4f35972, 0xf124ba42, 0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,
      0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,
      0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,
      0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0xfff8,     0x8,        0x7,
      0x1,        0x9,        0xfff8,     0x2,        0xfff8,     0xfff8,     0xfff8,     0x3,        0xfff8,
      0xfff8,     0xfff8,     0xfff8,     0x6,        0x8,        0xfff8,     0x8,        0xfff8,     0x5,
      0xfff8,     0x5,        0xfff8,     0x6,        0xfff8,     0x3,        0x6,        0x6,        0x2,
      0x3,        0xfff8,     0xfff8,     0x8,        0x7,        0x1,        0x9,        0xfff8,     0x2,
      0xfff8,     0xfff8,     0xfff8,     0x3,        0xfff8,     0xfff8,     0xfff8,     0xfff8,     0x6,
      0x8,        0xfff8,     0x8,        0xfff8,     0x5,        0xfff8,     0x5,        0xfff8,     0x6,
      0xfff8,     0x3,        0x6,        0x6,        0x2,        0x3,        0xfff8,     0xfff8,     0x8,
      0x7,        0x1,        0x9,        0xfff8,     0x2,        0xfff8,     0xfff8,     0xfff8,     0x3,
      0xfff8,     0xfff8,     0xfff8,     0xfff8,     0x6,        0x8,        0xfff8,     0x8,        0xfff8,
      0x5,        0xfff8,     0x5,        0xfff8,     0x6,        0xfff8,     0x3,        0x6,        0x6,
      0x2,        0x3,        0xfff8,     0xfff8,     0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0xff80,     0xff80,     0xff80,     0x0,        0xff80,     0x0,        0xff80,     0x0,
      0x0,        0x0,        0xff80,     0x0,        0xff80,     0x0,        0xff80,     0x0,        0x0,
      0x0,        0xff80,     0x0,        0x0,        0x0,        0x0,        0x0,        0xff80,     0xff80,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x1,        0x0,        0x1,
      0x0,        0x2,        0x0,        0x0,        0x0,        0x2,        0x1,        0x0,        0x2,
      0x0,        0x1,        0x0,        0x0,        0x0,        0x0,        0x2,        0x0,        0x2,
      0x0,        0x0,        0x0,        0x2,        0x1,        0x0,        0x2,        0x0,        0x0,
      0x2,        0x0,        0x7,        0x58ab,     0x9,        0x0,        0x11ba,     0x2cc,      0x0,
      0xfff8,     0x3,        0x460a,     0x0,        0x17,       0x0,        0x6,        0x1ab5,     0xfff8,
      0x0,        0x879b,     0x5,        0xfff8,     0xdbd9,     0x0,        0x6,        0xfff8,     0x3,
      0x6,        0x6,        0xed97,     0x3,        0xa68a,     0x45ba,     0x2441bdac, 0x62bb9fd2, 0x22b581a2,
      0x771d559e, 0x421b0778, 0x446c11b8, 0x2,        0x81,       0x66c0f447, 0xca006e,   0x2,        0xdf6430ca,
      0xffffffff, 0x5538b955, 0xffff,     0x1,        0xcd59cd9a, 0x20dd1c57, 0x38227863, 0x10639c9,  0x68a8c354,
      0x4567dbdc, 0x542efdde, 0x28c516f1, 0x6b3a0128, 0x10001,    0x3d262ff7, 0x70d5126e, 0x38a4ed95, 0x40fe689f,
      0x6bf28aa2, 0x7fffffff, 0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0,
      0x0,        0x0,        0x0,        0x0,        0x0,        0x0,        0x0},
     {}},
    {"in2",
     false,
     {0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0,
      0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0,
      0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0,
      0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0, 0xfff8, 0x0,
      0x0,    0x0, 0x3,    0x0, 0x2,    0x0, 0x3,    0x0, 0x0,    0x0, 0x2,    0x0, 0x2,    0x0, 0x7,    0x0,
      0x6,    0x0, 0x6,    0x0, 0x2,    0x0, 0x0,    0x0, 0x7,    0x0, 0x0,    0x0, 0x7,    0x0, 0x1,    0x0,
      0x5,    0x0, 0x0,    0x0, 0x1,    0x0, 0x7,    0x0, 0x6,    0x0, 0x5,    0x0, 0x0,    0x0, 0x7,    0x0,
      0x6,    0x0, 0x3,    0x0, 0x7,    0x0, 0x7,    0x0, 0x1,    0x0, 0x7,    0x0, 0x2,    0x0, 0x7,    0x0},
     {}},
    {"arg", true, {0x5c5c56d2}, {}},
    {"arg2", true, {0x5c5cffff}, {}},
    {"out", false, std::vector<unsigned>(352, 0xa5a5a5a5), {}},
    {"out2", false, std::vector<unsigned>(512, 0xa5a5a5a5), {}},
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

int main() {
  const std::vector<char> cubin = compile();
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  need(cuInit(0));
  need(cuDeviceGet(&device, 0));
  need(cuDevicePrimaryCtxRetain(&context, device));
  need(cuCtxSetCurrent(context));
  CUresult loaded = cuModuleLoadData(&module, cubin.data());
  if (loaded == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    // The fault is in the PTX, so a later GPU shows it too.
    size_t size = 0;
    nvrtcGetPTXSize(program, &size);
    std::vector<char> ptx(size + 1);
    nvrtcGetPTX(program, ptx.data());
    loaded = cuModuleLoadData(&module, ptx.data());
  }
  need(loaded);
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
  need(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, parameters.data(), nullptr));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  auto state = cuStreamQuery(0);
  for (; state == CUDA_ERROR_NOT_READY; state = cuStreamQuery(0)) {
    if (std::chrono::steady_clock::now() > deadline)
      finish(1, "BUG: expected the kernel to end; it still runs after 2 seconds");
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
