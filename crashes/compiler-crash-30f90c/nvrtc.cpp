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

#include <nvrtc.h>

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
