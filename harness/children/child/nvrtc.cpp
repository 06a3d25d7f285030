// The only code that calls NVRTC.
#include <nvrtc.h>

#include "generator/core/text.hpp"
#include "harness/children/child/library.hpp"
#include "harness/children/child/roles.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {
namespace {

CompileReply::Result result_of(nvrtcResult result) {
  switch (result) {
    case NVRTC_SUCCESS: return CompileReply::Result::Built;
    case NVRTC_ERROR_COMPILATION: return CompileReply::Result::Refused;
    case NVRTC_ERROR_INVALID_OPTION: return CompileReply::Result::BadOption;
    case NVRTC_ERROR_OUT_OF_MEMORY: return CompileReply::Result::OutOfMemory;
    case NVRTC_ERROR_BUILTIN_OPERATION_FAILURE: return CompileReply::Result::NoBuiltins;
    default: return CompileReply::Result::InternalError;
  }
}

class Nvrtc {
 public:
  explicit Nvrtc(const fs::path& path) : library_(path) {
    int major = 0;
    int minor = 0;
    WARPSMITH_FIND(library_, nvrtcVersion)(&major, &minor);
    version_ = std::to_string(major) + "." + std::to_string(minor);
    // NVRTC opens its builtins by name. Loaded first, the ones beside it win over any on the search path.
    ::dlopen((path.parent_path() / ("libnvrtc-builtins.so." + version_)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  }

  [[nodiscard]] CompileReply compile(const CompileRequest& request) const {
    nvrtcProgram program = nullptr;
    std::vector<const char*> options;
    options.reserve(request.options.size());
    for (const std::string& option : request.options) options.push_back(option.c_str());
    nvrtcResult result = WARPSMITH_FIND(library_, nvrtcCreateProgram)(&program, request.source.c_str(), "kernel.cu", 0,
                                                                      nullptr, nullptr);
    if (result == NVRTC_SUCCESS)
      result = WARPSMITH_FIND(library_, nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
    auto fetch = [&](auto* get_size, auto* get, bool text) {
      size_t size = 0;
      if (get_size(program, &size) != NVRTC_SUCCESS || size == 0) return std::string();
      std::string bytes(size, '\0');
      get(program, bytes.data());
      if (text) bytes.pop_back();
      return bytes;
    };
    CompileReply reply{.result = result_of(result), .log = {}, .cubin = {}, .ptx = {}};
    reply.log =
        fetch(WARPSMITH_FIND(library_, nvrtcGetProgramLogSize), WARPSMITH_FIND(library_, nvrtcGetProgramLog), true);
    if (result != NVRTC_SUCCESS) return reply;
    if (request.link_time_ir) {
      reply.cubin = fetch(WARPSMITH_FIND(library_, nvrtcGetLTOIRSize), WARPSMITH_FIND(library_, nvrtcGetLTOIR), false);
      return reply;
    }
    reply.cubin = fetch(WARPSMITH_FIND(library_, nvrtcGetCUBINSize), WARPSMITH_FIND(library_, nvrtcGetCUBIN), false);
    reply.ptx = fetch(WARPSMITH_FIND(library_, nvrtcGetPTXSize), WARPSMITH_FIND(library_, nvrtcGetPTX), true);
    return reply;
  }

  [[nodiscard]] ProbeReply probe(const std::vector<std::string>& options) const {
    ProbeReply reply{.version = version_, .architectures = {}, .accepted = {}};
    int count = 0;
    WARPSMITH_FIND(library_, nvrtcGetNumSupportedArchs)(&count);
    reply.architectures.resize(static_cast<size_t>(count));
    WARPSMITH_FIND(library_, nvrtcGetSupportedArchs)(reply.architectures.data());
    // Options are checked first, so a source that cannot compile gives the answer sooner.
    for (const std::string& option : options) {
      if (compile({.source = "#include <none>", .options = {option}}).result != CompileReply::Result::BadOption)
        reply.accepted.push_back(option);
    }
    // Only the PTX names the patch level: "Cuda compilation tools, release 13.0, V13.0.88".
    const CompileReply empty = compile({.source = "__global__ void k() {}", .options = {}});
    if (empty.result != CompileReply::Result::Built)
      throw MachineError("it cannot compile an empty kernel: " + empty.log);
    const std::string release = line_with(empty.ptx, {", V"});
    if (!release.empty()) reply.version = release.substr(release.rfind('V') + 1);
    return reply;
  }

 private:
  Library library_;
  std::string version_;
};

}  // namespace

void serve_compile(const std::string& library) {
  confine(false);
  seal();
  report_faults();
  wire::Channel channel;
  const Nvrtc nvrtc(library);
  if (const auto request = channel.receive<CompileRequest>()) channel.send(nvrtc.compile(*request));
}

void serve_probe(const std::string& library) {
  confine(false);
  seal();
  wire::Channel channel;
  if (const auto options = channel.receive<std::vector<std::string>>()) channel.send(Nvrtc(library).probe(*options));
}

}  // namespace warpsmith
