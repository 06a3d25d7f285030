// {{ title }}
//   nvcc repro_nvrtc.cpp -o repro_nvrtc -lnvrtc{{ driver_library }} && ./repro_nvrtc
// Exit status: 1 or a signal if the bug shows, 0 if it does not, 2 if the test could not run.
{% if runs %}
#include <cuda.h>
{% endif %}
#include <nvrtc.h>

{% include "includes.h" %}

static const char* source = R"{{ delimiter }}(
{{ kernel }}){{ delimiter }}";
static std::vector<const char*> options = { {{ options }} };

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
    {% if runs %}
    exit(2);
{% else %}
    exit(result == NVRTC_ERROR_COMPILATION || result == NVRTC_ERROR_INTERNAL_ERROR ? 1 : 2);
{% endif %}

  }
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  return cubin;
}

{% if runs %}
{% include "data.h" %}

{% include "driver.h" %}
int main() {
  const std::vector<char> cubin = compile();
  CUmodule module;
  CUfunction kernel;
  open_context();
{% if emulated %}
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
{% else %}
  need(cuModuleLoadData(&module, cubin.data()));
{% endif %}
  need(cuModuleGetFunction(&kernel, module, "{{ kernel_name }}"));
{% include "launch.h" %}
}
{% else %}
int main() {
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::seconds({{ seconds }}));
    printf("BUG: the compiler still runs after {{ seconds }} seconds\n");
    fflush(stdout);
    _Exit(1);
  }).detach();
  compile();
  printf("OK: it compiles\n");
}
{% endif %}
