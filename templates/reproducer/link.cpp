{% include "files.h" %}
// The functions are declared here, since many installs have the library without its header.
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
