// a cast to `short` of part of a 128-bit value is dropped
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
  unsigned __int128 f0;
};

extern "C" __global__ void k(const Record* in, unsigned long long* out, unsigned __int128* out2) {
  unsigned t = threadIdx.x;
  Record rec = in[0];
  out[t] = (int)(short)((unsigned)rec.f0 + (unsigned)(unsigned char)t);
  out2[t] = rec.f0;
}
)cuda";
static std::vector<const char*> options = { "-arch=sm_90", "-Xptxas=-O3", "--device-int128" };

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
     {0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x0, 0x0, 0xffff8000, 0xffffffff,
      0x80, 0x0, 0x0, 0x0, 0xfffffffa, 0xffffffff, 0xffffffff, 0xffffffff,
      0x0, 0x0, 0x0, 0x0, 0x73219d6e, 0x41092648, 0xf2075591, 0x1d66cde2,
      0x45d100e3, 0xa8a25a8b, 0x20bcbcb8, 0x3470ee22, 0x49, 0x0, 0x0, 0x0,
      0x2ead8fff, 0xb1aed57, 0xce83c54b, 0x185a65ca, 0x6e05bea4, 0xc241ea26, 0xdb29b2c6, 0x4ef859c,
      0x1000001, 0x0, 0x0, 0x0, 0x65a10031, 0xc321f291, 0xff33687a, 0x5ac0bed0,
      0xce322731, 0x39bbdc3e, 0x6cda9e15, 0x74bd1773, 0xffffe295, 0xffffffff, 0xffffffff, 0xffffffff,
      0x0, 0x0, 0x0, 0x0, 0x8, 0x0, 0x0, 0x0,
      0x2, 0x0, 0x0, 0x0, 0xfffffffe, 0xffffffff, 0xffffffff, 0xffffffff,
      0x3, 0x0, 0x0, 0x0, 0xc1c63e14, 0x86e2dcca, 0x658d1e5e, 0xa8108741,
      0xec006364, 0xd9a0fb12, 0xed36b381, 0x6ead125d, 0x58baa7ab, 0x9f82d1d9, 0x518b97ac, 0x5b7a96dd,
      0x9eb26f7f, 0x4a50877d, 0x4d563560, 0xfbb7af70, 0xfacac7dc, 0xc1c7a092, 0x4de2d138, 0xaaee1603,
      0xa0878416, 0x91639cb4, 0x72dfc345, 0x36054aa1, 0xf886f091, 0xf2a541f7, 0xae79e75f, 0x10f6be42,
      0x9, 0x0, 0x0, 0x0, 0xe795af9b, 0x8442b48c, 0xb3dc0f1b, 0x3a3810fb,
      0xb9c0271e, 0xd83b40fc, 0x68645ffe, 0x244c73ff, 0x9fc01d2c, 0xf1efadaa, 0x3652db63, 0xeec6e61b,
      0x9464, 0x0, 0x0, 0x0, 0x2f8c865d, 0xa9f2634d, 0x108c2a3a, 0x9f70738d},
     {}},
    {"out", false,
     std::vector<unsigned>(64, 0xa5a5a5a5),
     {0x4a91, 0x0, 0x4a92, 0x0, 0x4a93, 0x0, 0x4a94, 0x0,
      0x4a95, 0x0, 0x4a96, 0x0, 0x4a97, 0x0, 0x4a98, 0x0,
      0x4a99, 0x0, 0x4a9a, 0x0, 0x4a9b, 0x0, 0x4a9c, 0x0,
      0x4a9d, 0x0, 0x4a9e, 0x0, 0x4a9f, 0x0, 0x4aa0, 0x0,
      0x4aa1, 0x0, 0x4aa2, 0x0, 0x4aa3, 0x0, 0x4aa4, 0x0,
      0x4aa5, 0x0, 0x4aa6, 0x0, 0x4aa7, 0x0, 0x4aa8, 0x0,
      0x4aa9, 0x0, 0x4aaa, 0x0, 0x4aab, 0x0, 0x4aac, 0x0,
      0x4aad, 0x0, 0x4aae, 0x0, 0x4aaf, 0x0, 0x4ab0, 0x0}},
    {"out2", false,
     std::vector<unsigned>(128, 0xa5a5a5a5),
     {0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1,
      0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1, 0x56a64a91, 0x6dd2f27, 0x70502393, 0xcc5d5ae1}},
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
