// The fixed parts of a reproducer that builds in steps. A name between two @ is filled in.
#pragma once

#include <string_view>

namespace warpsmith::reproducer {

inline constexpr std::string_view kStagedScript = R"sh(#!/bin/sh
# Builds and runs the reproducer. Exit status: 1 if the bug shows, 0 if it does not, 2 if it cannot tell.
# CUDA_HOME chooses the toolkit. CLANG, NVCC, NVRTC_LIBRARY, PTXAS and NVJITLINK_LIBRARY choose single parts.
@start@target=$cuda/targets/x86_64-linux
[ -d "$target" ] || target=$cuda
export CUDA_CACHE_DISABLE=1

limited() { timeout @seconds@ "$@"; }

# Builds NAME.cpp with a library. The library's folder comes first on the search path.
helper() {
  "${CXX:-c++}" -std=c++14 -pthread -I"$target/include" "$here/$1.cpp" "$2" -L"$target/lib/stubs" -L"$cuda/lib64/stubs" \
    -o "$work/$1" || cannot_tell "$1.cpp does not build"
}

# Runs a helper with that library and no other of its name.
with_library() {
  library=$1
  shift
  ln -sf "$library" ./chosen.so
  limited env LD_PRELOAD=./chosen.so LD_LIBRARY_PATH="$(dirname "$library")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@"
}

@setup@
build() {
  @steps@
}

@end@)sh";

inline constexpr std::string_view kStagedCompiles = R"sh(# The same steps must work on an empty source.
for file in @inputs@; do
  case $file in
  *.ptx) sed '/^[[:space:]]*\.target/q' "$here/$file" >"$file" ;;
  *) echo "__global__ void ${file%.cu}() {}" >"$file" ;;
  esac
done
@main@build || cannot_tell "these tools cannot build even an empty kernel so"
for file in @inputs@; do cp "$here/$file" . || exit 2; done
if build; then echo "OK: it compiles" && exit 0; fi
echo "BUG: expected it to compile" && exit 1
)sh";

inline constexpr std::string_view kStagedRuns = R"sh(for file in @inputs@; do cp "$here/$file" . || exit 2; done
build || cannot_tell "the kernel does not build"
helper run -lcuda
tries=@tries@
status=0
while [ $((tries -= 1)) -ge 0 ] && [ "$status" -eq 0 ]; do
  ./run
  status=$?
done
[ "$status" -le 2 ] || cannot_tell "the reproducer ended with status $status"
exit "$status"
)sh";

inline constexpr std::string_view kProgramRuns = R"sh(for file in @inputs@; do cp "$here/$file" . || exit 2; done
build || cannot_tell "the program does not build"
# Without a GPU it would only print something else.
echo 'int main() { return cudaFree(0) != cudaSuccess; }' >probe.cu
mv program built && mv probe.cu kernel.cu && for file in unit*.cu; do : >"$file"; done
build && ./program || cannot_tell "CUDA does not start on this machine"
mv built program
export LC_ALL=C
sort "$here/expected.txt" >expected
tries=@tries@
while [ $((tries -= 1)) -ge 0 ]; do
  limited env @run@ >output
  status=$?
  awk -v status="$status" '{ print } END { print "exit status " status; print NR " lines" }' output |
    sed -E @times@ >actual
  sort actual | comm -23 expected - >missing
  if [ -s missing ]; then
    echo "BUG: expected these lines:" && head -n 8 missing
    echo "actual:" && grep -Fxv -f expected actual | head -n 8
    exit 1
  fi
done
echo "OK: the output is right"
)sh";

inline constexpr std::string_view kNvccSetup =
    R"sh(nvcc=$(first "${NVCC:-}" "$cuda/bin/nvcc") || nvcc=$(command -v nvcc) || cannot_tell "there is no nvcc; set CUDA_HOME"
front_end() { limited "$nvcc" "$@"; }
)sh";

inline constexpr std::string_view kNvrtcSetup =
    R"sh(nvrtc=$(first "${NVRTC_LIBRARY:-}" "$target"/lib*/libnvrtc.so*) || cannot_tell "there is no libnvrtc; set NVRTC_LIBRARY"
helper nvrtc "$nvrtc"
front_end() { with_library "$nvrtc" ./nvrtc "$@" -I"$target/include" -I"$target/include/cccl"; }
)sh";

inline constexpr std::string_view kPtxasSetup =
    R"sh(ptxas=$(first "${PTXAS:-}" "$cuda/bin/ptxas") || ptxas=$(command -v ptxas) || cannot_tell "there is no ptxas; set PTXAS"
)sh";

inline constexpr std::string_view kEitherSetup = R"sh(if [ -n "${NVRTC_LIBRARY:-}" ] && [ -z "${PTXAS:-}" ]; then
@nvrtc@else
@ptxas@fi
)sh";

inline constexpr std::string_view kLinkerSetup =
    R"sh(linker=$(first "${NVJITLINK_LIBRARY:-}" "$target"/lib*/libnvJitLink.so*) || cannot_tell "there is no libnvJitLink; set NVJITLINK_LIBRARY"
helper link "$linker"
)sh";

/// Each helper starts so.
inline constexpr std::string_view kToolStart = R"(#include <cstdio>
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

)";

inline constexpr std::string_view kNvrtcTool = R"(#include <nvrtc.h>

// ./nvrtc SOURCE OUTPUT.{ptx,cubin,ltoir} OPTION...
int main(int argc, char** argv) {
  std::string source = contents(argv[1]);
  // NVRTC takes PTX only as inline assembly. That closes the kernel around it, and at its end opens another.
  if (has_extension(argv[1], "ptx")) {
    source.erase(0, source.find('\n', source.find(".address_size")));
    source = "extern \"C\" __global__ void before_ptx() { asm(R\"ptx(ret; }" + source + "\n.entry after_ptx() {)ptx\"); }";
  }
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source.c_str(), argv[1], 0, nullptr, nullptr);
  const bool built = nvrtcCompileProgram(program, argc - 3, argv + 3) == NVRTC_SUCCESS;
  const bool ptx = has_extension(argv[2], "ptx"), cubin = has_extension(argv[2], "cubin");
  size_t size = 0;
  (!built ? nvrtcGetProgramLogSize : ptx ? nvrtcGetPTXSize : cubin ? nvrtcGetCUBINSize : nvrtcGetLTOIRSize)(program, &size);
  std::vector<char> bytes(size + 1);
  (!built ? nvrtcGetProgramLog : ptx ? nvrtcGetPTX : cubin ? nvrtcGetCUBIN : nvrtcGetLTOIR)(program, bytes.data());
  if (built) std::ofstream(argv[2], std::ios::binary).write(bytes.data(), size - ptx);
  if (!built) puts(bytes.data());
  return !built;
}
)";

inline constexpr std::string_view kLinkerTool =
    R"(// The functions are declared here, since many installs have the library without its header.
extern "C" {
int nvJitLinkCreate(void** handle, unsigned count, const char** options);
int nvJitLinkAddData(void* handle, int type, const void* data, size_t size, const char* name);
int nvJitLinkComplete(void* handle);
int nvJitLinkGetLinkedCubinSize(void* handle, size_t* size);
int nvJitLinkGetLinkedCubin(void* handle, char* cubin);
int nvJitLinkGetErrorLogSize(void* handle, size_t* size);
int nvJitLinkGetErrorLog(void* handle, char* log);
}
enum { NVJITLINK_INPUT_CUBIN = 1, NVJITLINK_INPUT_LTOIR = 3 };

// ./link OUTPUT OPTION... INPUT.{cubin,ltoir}...
int main(int argc, char** argv) {
  int at = 2;
  while (argv[at][0] == '-') at++;
  void* handle = nullptr;
  int error = nvJitLinkCreate(&handle, at - 2, (const char**)argv + 2);
  std::vector<std::string> inputs;
  for (int i = at; i < argc; i++) inputs.push_back(contents(argv[i]));
  const int type = has_extension(argv[at], "cubin") ? NVJITLINK_INPUT_CUBIN : NVJITLINK_INPUT_LTOIR;
  for (const std::string& input : inputs) {
    if (!error) error = nvJitLinkAddData(handle, type, input.data(), input.size(), "unit");
  }
  if (!error) error = nvJitLinkComplete(handle);
  size_t size = 0;
  (error ? nvJitLinkGetErrorLogSize : nvJitLinkGetLinkedCubinSize)(handle, &size);
  std::vector<char> bytes(size + 1);
  (error ? nvJitLinkGetErrorLog : nvJitLinkGetLinkedCubin)(handle, bytes.data());
  if (!error) std::ofstream(argv[1], std::ios::binary).write(bytes.data(), size);
  if (error) printf("%s\nnvJitLink fails with error %d\n", bytes.data(), error);
  return error != 0;
}
)";

inline constexpr std::string_view kJitTool = R"(#include <cuda.h>

// ./jit INPUT.ptx OUTPUT [-ON] [--maxrregcount=N]
int main(int argc, char** argv) {
  static char log[16384];
  std::vector<CUjit_option> options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::vector<void*> values = {log, (void*)(sizeof log - 1)};
  for (int i = 3; i < argc; i++) {
    size_t value = 0;
    if (sscanf(argv[i], "-O%zu", &value) == 1) options.push_back(CU_JIT_OPTIMIZATION_LEVEL);
    if (sscanf(argv[i], "--maxrregcount=%zu", &value) == 1) options.push_back(CU_JIT_MAX_REGISTERS);
    values.resize(options.size(), (void*)value);
  }
  std::string ptx = contents(argv[1]);
  CUdevice device;
  CUcontext context;
  CUlinkState state;
  void* cubin = nullptr;
  size_t size = 0;
  const bool failed = cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) ||
                      cuCtxSetCurrent(context) || cuLinkCreate(options.size(), options.data(), values.data(), &state) ||
                      cuLinkAddData(state, CU_JIT_INPUT_PTX, &ptx[0], ptx.size() + 1, argv[1], 0, nullptr, nullptr) ||
                      cuLinkComplete(state, &cubin, &size);
  if (!failed) std::ofstream(argv[2], std::ios::binary).write((const char*)cubin, size);
  if (failed) printf("%s\nthe driver does not compile it\n", log);
  return failed;
}
)";

inline constexpr std::string_view kRunTool = R"(// @title@
// Loads kernel.cubin, launches the kernel and checks its output.
// Exit status: 1 if the bug shows, 0 if it does not, 2 if the test could not run.
#include <cuda.h>

@includes@@start@@data@
@driver@int main() {
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  need(cuInit(0));
  need(cuDeviceGet(&device, 0));
  need(cuDevicePrimaryCtxRetain(&context, device));
  need(cuCtxSetCurrent(context));
  CUresult loaded = cuModuleLoadData(&module, contents("kernel.cubin").data());
@otherwise@  if (loaded == CUDA_SUCCESS) loaded = cuModuleGetFunction(&kernel, module, "@kernel_name@");
@refused@  need(loaded);
@run@}
)";

inline constexpr std::string_view kLoadPtxInstead = R"(  // The fault is in the PTX, so a later GPU shows it too.
  if (loaded == CUDA_ERROR_NO_BINARY_FOR_GPU) loaded = cuModuleLoadData(&module, contents("kernel.ptx").data());
)";

inline constexpr std::string_view kLoadRefused =
    R"(  if (!strcmp(name_of(loaded), @error@)) finish(1, "BUG: expected the driver to load it; it says ", name_of(loaded));
)";

}  // namespace warpsmith::reproducer
