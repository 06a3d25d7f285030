// `sad.s16` of zeros and a `signed char` parameter loses the sign
//   nvcc -arch=sm_90 -Xptxas=-O3 repro.cu -o repro && ./repro
// Exit status: 1 if the bug shows, 0 if it does not, 2 if the test could not run.

static __device__ __forceinline__ short ptx_sad_i16(short a, short b, short c) {
  short r;
  asm("sad.s16 %0, %1, %2, %3;" : "=h"(r) : "h"(a), "h"(b), "h"(c));
  return r;
}

extern "C" __global__ void k(signed char arg, unsigned* out) {
  unsigned t = threadIdx.x;
  out[t] = ptx_sad_i16((short)0, (short)0, (short)arg);
}

// The rest launches the kernel and checks its output.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

struct Argument {
  const char* name;
  bool by_value;
  std::vector<unsigned> words;     // Before the launch.
  std::vector<unsigned> expected;  // After it. Empty: unchanged.
};
static std::vector<Argument> arguments = {
    {"arg", true,
     {0x5c5c5c88},
     {}},
    {"out", false,
     std::vector<unsigned>(32, 0xa5a5a5a5),
     std::vector<unsigned>(32, 0xffffff88)},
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

static const char* name_of(cudaError_t error) { return cudaGetErrorName(error); }

static void need(cudaError_t error) {
  if (error != cudaSuccess) finish(2, "cannot tell: ", name_of(error));
}

int main() {
  std::vector<char*> buffers(arguments.size());
  std::vector<void*> parameters;
  for (size_t i = 0; i < arguments.size(); i++) {
    parameters.push_back(arguments[i].by_value ? (void*)arguments[i].words.data() : &buffers[i]);
    if (arguments[i].by_value) continue;
    std::vector<unsigned> words = guarded(arguments[i].words);
    need(cudaMalloc(&buffers[i], 4 * words.size()));
    need(cudaMemcpy(buffers[i], words.data(), 4 * words.size(), cudaMemcpyHostToDevice));
    buffers[i] += 4 * guard;
  }
  need(cudaLaunchKernel((const void*)::k, dim3(1, 1, 1), dim3(32, 1, 1), parameters.data(), 0, 0));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  auto state = cudaStreamQuery(0);
  for (; state == cudaErrorNotReady; state = cudaStreamQuery(0)) {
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
    need(cudaMemcpy(words.data(), buffers[i] - 4 * guard, 4 * words.size(), cudaMemcpyDeviceToHost));
    wrong += count_wrong(arguments[i], words);
  }
  if (wrong != 0) printf("%d words are wrong\n", wrong);
  finish(wrong != 0, wrong != 0 ? "BUG: the output is wrong" : "OK: the output is right");
}
