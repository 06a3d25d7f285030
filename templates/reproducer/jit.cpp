{% include "files.h" %}
#include <cuda.h>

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
