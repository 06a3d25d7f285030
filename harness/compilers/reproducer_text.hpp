// The fixed parts of the reproducers. A name between two @ is filled in.
#pragma once

#include <string_view>

namespace warpsmith::reproducer {

inline constexpr std::string_view kIncludes = R"(#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>
)";

/// The kernel's arguments, and the check of what it has written.
inline constexpr std::string_view kData = R"(struct Argument {
  const char* name;
  bool by_value;
  std::vector<unsigned> words;     // Before the launch.
  std::vector<unsigned> expected;  // After it. Empty: unchanged.
};
static std::vector<Argument> arguments = {
@arguments@};
@tolerances@
// Each buffer lies between two guard zones of this many words.
static const size_t guard = 64;

static std::vector<unsigned> guarded(std::vector<unsigned> words) {
  words.insert(words.begin(), guard, 0x5c5c5c5c);
  words.insert(words.end(), guard, 0x5c5c5c5c);
  return words;
}

static int count_wrong(const Argument& argument, std::vector<unsigned> actual) {
  const std::vector<unsigned> expected = guarded(argument.expected.empty() ? argument.words : argument.expected);
@forgive@  int wrong = 0;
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
)";

inline constexpr std::string_view kTolerances = R"(
// Results of sin, cos and exp are doubles that are right to within an error bound.
static const struct { const char* name; size_t word; double error; } tolerances[] = {
@rows@};
)";

inline constexpr std::string_view kForgive = R"(  for (const auto& t : tolerances) {
    if (strcmp(t.name, argument.name) != 0) continue;
    double have, want;
    memcpy(&have, &actual[guard + t.word], 8);
    memcpy(&want, &expected[guard + t.word], 8);
    if (fabs(have - want) <= t.error || std::isinf(t.error)) memcpy(&actual[guard + t.word], &want, 8);
  }
)";

inline constexpr std::string_view kOpenBytes = R"(
// These bytes may rightly be anything, such as padding or the last bits of an inexact result.
static const struct { const char* name; size_t byte, size; } open_bytes[] = {
@rows@};
)";

inline constexpr std::string_view kForgiveOpen = R"(  for (const auto& o : open_bytes) {
    if (strcmp(o.name, argument.name) == 0) memcpy((char*)&actual[guard] + o.byte, (const char*)&expected[guard] + o.byte, o.size);
  }
)";

/// Launches and checks. Both forms share it, each with its own calls.
inline constexpr std::string_view kRun = R"(  std::vector<@pointer@> buffers(arguments.size());
  std::vector<void*> parameters;
  for (size_t i = 0; i < arguments.size(); i++) {
    parameters.push_back(arguments[i].by_value ? (void*)arguments[i].words.data() : &buffers[i]);
    if (arguments[i].by_value) continue;
    std::vector<unsigned> words = guarded(arguments[i].words);
    need(@allocate@(&buffers[i], 4 * words.size()));
    need(@upload@);
    buffers[i] += 4 * guard;
  }
@prepare@  need(@launch@);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  auto state = @query@;
  for (; state == @not_ready@; state = @query@) {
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
    need(@download@);
    wrong += count_wrong(arguments[i], words);
  }
  if (wrong != 0) printf("%d words are wrong\n", wrong);
  finish(wrong != 0, wrong != 0 ? "BUG: the output is wrong" : "OK: the output is right");
)";

inline constexpr std::string_view kNvccForm = R"(// @title@
//   @build@ && ./repro
// Exit status: 1 if the bug shows, 0 if it does not, 2 if the test could not run.

@kernel@
// The rest launches the kernel and checks its output.
@includes@
@data@
static const char* name_of(cudaError_t error) { return cudaGetErrorName(error); }

static void need(cudaError_t error) {
  if (error != cudaSuccess) finish(2, "cannot tell: ", name_of(error));
}

int main() {
@run@}
)";

inline constexpr std::string_view kNvccCompileForm = R"(// @title@
//   @build@
// Expected: it compiles. Actual, with @compiler@: @detail@.

@kernel@)";

inline constexpr std::string_view kNvrtcForm = R"(// @title@
//   nvcc repro_nvrtc.cpp -o repro_nvrtc -lnvrtc@libraries@ && ./repro_nvrtc
// Exit status: 1 or a signal if the bug shows, 0 if it does not, 2 if the test could not run.
@cuda_header@#include <nvrtc.h>

@includes@
static const char* source = R"@delimiter@(
@kernel@)@delimiter@";
static std::vector<const char*> options = {@options@};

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
    exit(@compile_failed@);
  }
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  return cubin;
}

@main@)";

inline constexpr std::string_view kNvrtcCompileMain = R"(int main() {
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::seconds(@seconds@));
    printf("BUG: the compiler still runs after @seconds@ seconds\n");
    fflush(stdout);
    _Exit(1);
  }).detach();
  compile();
  printf("OK: it compiles\n");
}
)";

inline constexpr std::string_view kDriverErrors = R"(static const char* name_of(CUresult error) {
  const char* name = "an unknown error";
  cuGetErrorName(error, &name);
  return name;
}

static void need(CUresult error) {
  if (error != CUDA_SUCCESS) finish(2, "cannot tell: ", name_of(error));
}

)";

inline constexpr std::string_view kNvrtcRunMain = R"(@data@
@driver@int main() {
  const std::vector<char> cubin = compile();
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  need(cuInit(0));
  need(cuDeviceGet(&device, 0));
  need(cuDevicePrimaryCtxRetain(&context, device));
  need(cuCtxSetCurrent(context));
@load@  need(cuModuleGetFunction(&kernel, module, "@kernel_name@"));
@run@}
)";

inline constexpr std::string_view kLoadCubin = "  need(cuModuleLoadData(&module, cubin.data()));\n";

inline constexpr std::string_view kLoadCubinOrPtx = R"(  CUresult loaded = cuModuleLoadData(&module, cubin.data());
  if (loaded == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    // The fault is in the PTX, so a later GPU shows it too.
    size_t size = 0;
    nvrtcGetPTXSize(program, &size);
    std::vector<char> ptx(size + 1);
    nvrtcGetPTX(program, ptx.data());
    loaded = cuModuleLoadData(&module, ptx.data());
  }
  need(loaded);
)";

/// How every repro.sh goes on after its heading.
inline constexpr std::string_view kScriptStart = R"sh(cannot_tell() {
  echo "cannot tell: $*" >&2
  exit 2
}
here=$(cd "$(dirname "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2
cuda=${CUDA_HOME:-/usr/local/cuda}
if [ ! -d "$cuda" ] && command -v nvcc >/dev/null; then cuda=$(dirname "$(dirname "$(command -v nvcc)")"); fi

# Prints the first of its arguments that exists.
first() {
  for candidate in "$@"; do
    if [ -e "$candidate" ]; then echo "$candidate" && return; fi
  done
  return 1
}
)sh";

inline constexpr std::string_view kScript = R"sh(#!/bin/sh
# Builds and runs the reproducer. Exit status: 1 if the bug shows, 0 if it does not, 2 if it cannot tell.
#   ./repro.sh [nvcc|nvrtc]
# CUDA_HOME chooses the toolkit. NVRTC_LIBRARY, the path of a libnvrtc.so, chooses another NVRTC.
form=${1:-@form@}
preload=
@start@
case $form in
nvcc)
  nvcc=$(first "${NVCC:-}" "$cuda/bin/nvcc") || nvcc=$(command -v nvcc) || cannot_tell "there is no nvcc; set CUDA_HOME"
  cp "$here/repro.cu" . || exit 2
@nvcc@  ;;
nvrtc)
  target=$cuda/targets/x86_64-linux
  header=$(first "$cuda/include/nvrtc.h" "$target/include/nvrtc.h") || cannot_tell "there is no nvrtc.h; set CUDA_HOME"
  library=${NVRTC_LIBRARY:-$(first "$cuda"/lib64/libnvrtc.so* "$cuda"/lib/libnvrtc.so* "$cuda"/lib/x86_64-linux-gnu/libnvrtc.so*)}
  [ -e "$library" ] || cannot_tell "there is no libnvrtc; set CUDA_HOME or NVRTC_LIBRARY"
  "${CXX:-c++}" -std=c++14 -pthread -I"$(dirname "$header")" "$here/repro_nvrtc.cpp" "$library"@driver@ -o repro ||
    cannot_tell "the reproducer does not build"
  LD_LIBRARY_PATH=$(dirname "$library")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  NVRTC_INCLUDE=-I$(dirname "$header")
  export LD_LIBRARY_PATH NVRTC_INCLUDE NVRTC_INCLUDE_CCCL="$NVRTC_INCLUDE/cccl"
  # Preloaded, it wins over another NVRTC on a search path that the compiler has built in.
  ln -s "$library" chosen.so && preload=./chosen.so
  ;;
*) cannot_tell "the form is nvcc or nvrtc, not $form" ;;
esac

tries=@tries@
status=0
while [ $((tries -= 1)) -ge 0 ] && [ "$status" -eq 0 ]; do
  LD_PRELOAD=$preload ./repro
  status=$?
done
case $status in
0 | 1 | 2) exit "$status" ;;
@signals@*) cannot_tell "the reproducer ended with status $status" ;;
esac
)sh";

inline constexpr std::string_view kScriptBuilds =
    R"sh(  "$nvcc" @options@ repro.cu -o repro || cannot_tell "the reproducer does not build"
)sh";

inline constexpr std::string_view kScriptCompiles = R"sh(  echo '__global__ void empty() {}' >empty.cu
  "$nvcc" @options@ @phase@ empty.cu || cannot_tell "this nvcc cannot build even an empty kernel so"
  if timeout @seconds@ "$nvcc" @options@ @phase@ repro.cu; then echo "OK: it compiles" && exit 0; fi
  echo "BUG: expected it to compile" && exit 1
)sh";

/// SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
inline constexpr std::string_view kScriptSignals =
    R"sh(132 | 134 | 135 | 136 | 139) echo "BUG: the compiler died of signal $((status - 128))" && exit 1 ;;
)sh";

}  // namespace warpsmith::reproducer
