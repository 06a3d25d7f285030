// the `.ftz` of a comparison is dropped where its result is folded into another predicate
// Loads kernel.cubin, launches the kernel and checks its output.
// Exit status: 1 if the bug shows, 0 if it does not, 2 if the test could not run.
#include <cuda.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

static inline std::string contents(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  return std::string(std::istreambuf_iterator<char>(in), {});
}

static inline bool has_extension(const std::string& path, const std::string& extension) {
  return path.substr(path.rfind('.') + 1) == extension;
}

struct Argument {
  const char* name;
  bool by_value;
  std::vector<unsigned> words;     // Before the launch.
  std::vector<unsigned> expected;  // After it. Empty: unchanged.
};
static std::vector<Argument> arguments = {
    {"in", false,
     {0x0, 0x800001c1},
     {}},
    {"out", false,
     {0xa5a5a5a5, 0xa5a5a5a5},
     {0x1, 0xa5a5a5a5}},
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
  CUmodule module;
  CUfunction kernel;
  open_context();
  CUresult loaded = cuModuleLoadData(&module, contents("kernel.cubin").data());
  if (loaded == CUDA_SUCCESS) loaded = cuModuleGetFunction(&kernel, module, "k");
  need(loaded);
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
  need(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, parameters.data(), nullptr));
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
