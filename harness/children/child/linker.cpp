// The only code that calls nvJitLink.
#include <nvJitLink.h>

#include "harness/children/child/library.hpp"
#include "harness/children/child/roles.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/confine.hpp"

namespace warpsmith {
namespace {

// Each release has its functions under the names of the first with its major version.
#define WARPSMITH_LINKER(function) library.find<decltype(function)>(("__" #function "_" + major + "_0").c_str())

CompileReply link(const Library& library, const std::string& major, const LinkRequest& request) {
  std::vector<const char*> options;
  options.reserve(request.options.size());
  for (const std::string& option : request.options) options.push_back(option.c_str());
  nvJitLinkHandle handle = nullptr;
  nvJitLinkResult result =
      WARPSMITH_LINKER(nvJitLinkCreate)(&handle, static_cast<uint32_t>(options.size()), options.data());
  if (result != NVJITLINK_SUCCESS)
    return {.result = CompileReply::Result::BadOption, .log = "nvJitLink refuses its options", .cubin = {}, .ptx = {}};
  for (const std::string& input : request.inputs) {
    if (result != NVJITLINK_SUCCESS) break;
    result =
        WARPSMITH_LINKER(nvJitLinkAddData)(handle, request.link_time_ir ? NVJITLINK_INPUT_LTOIR : NVJITLINK_INPUT_CUBIN,
                                           input.data(), input.size(), "unit");
  }
  if (result == NVJITLINK_SUCCESS) result = WARPSMITH_LINKER(nvJitLinkComplete)(handle);
  auto fetch = [&](auto* get_size, auto* get) {
    size_t size = 0;
    if (get_size(handle, &size) != NVJITLINK_SUCCESS || size == 0) return std::string();
    std::string bytes(size, '\0');
    get(handle, bytes.data());
    return bytes;
  };
  auto text = [](const std::string& bytes) { return bytes.substr(0, bytes.find('\0')); };
  CompileReply reply;
  if (result != NVJITLINK_SUCCESS) {
    reply.result =
        result == NVJITLINK_ERROR_INTERNAL ? CompileReply::Result::InternalError : CompileReply::Result::Refused;
    reply.log = text(fetch(WARPSMITH_LINKER(nvJitLinkGetErrorLogSize), WARPSMITH_LINKER(nvJitLinkGetErrorLog)));
  } else if (request.to_ptx) {
    reply.ptx = text(fetch(WARPSMITH_LINKER(nvJitLinkGetLinkedPtxSize), WARPSMITH_LINKER(nvJitLinkGetLinkedPtx)));
  } else {
    reply.cubin = fetch(WARPSMITH_LINKER(nvJitLinkGetLinkedCubinSize), WARPSMITH_LINKER(nvJitLinkGetLinkedCubin));
  }
  return reply;
}

}  // namespace

void serve_link(const std::string& library, const std::string& major) {
  confine(false);
  seal();
  report_faults();
  wire::Channel channel;
  const Library linker(library);
  if (const auto request = channel.receive<LinkRequest>()) channel.send(link(linker, major, *request));
}

}  // namespace warpsmith
