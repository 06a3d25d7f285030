// Has the driver compile PTX.
#include "harness/children/child/driver.hpp"
#include "harness/children/child/roles.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/confine.hpp"

namespace warpsmith {
namespace {

class Jit : Driver {
 public:
  Jit() { open_device(); }

  CompileReply compile(CompileRequest request) {
    std::string log(size_t{16} << 10, '\0');
    set(CU_JIT_ERROR_LOG_BUFFER, reinterpret_cast<size_t>(log.data()));
    set(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log.size() - 1);
    for (const std::string& option : request.options) {
      if (option.starts_with("-O")) set(CU_JIT_OPTIMIZATION_LEVEL, std::stoul(option.substr(2)));
      if (option.starts_with("--maxrregcount="))
        set(CU_JIT_MAX_REGISTERS, std::stoul(option.substr(option.find('=') + 1)));
    }
    CompileReply reply;
    try {
      CUlinkState state = nullptr;
      void* cubin = nullptr;
      size_t size = 0;
      WARPSMITH_CALL(cuLinkCreate, static_cast<unsigned>(options_.size()), options_.data(), values_.data(), &state);
      WARPSMITH_CALL(cuLinkAddData, state, CU_JIT_INPUT_PTX, request.source.data(), request.source.size() + 1,
                     "kernel.ptx", 0, nullptr, nullptr);
      WARPSMITH_CALL(cuLinkComplete, state, &cubin, &size);
      reply.cubin.assign(static_cast<const char*>(cubin), size);
    } catch (const DriverError& error) {
      log.resize(log.find('\0'));
      const bool refused = error.code == CUDA_ERROR_INVALID_PTX || (error.code == CUDA_ERROR_UNKNOWN && !log.empty());
      reply.result = refused ? CompileReply::Result::Refused : CompileReply::Result::Unable;
      reply.log = log.empty() ? std::string("error: ") + error.what() : log;
    }
    return reply;
  }

 private:
  void set(CUjit_option option, size_t value) {
    options_.push_back(option);
    values_.push_back(reinterpret_cast<void*>(value));  // NOLINT(performance-no-int-to-ptr): the driver's way.
  }

  std::vector<CUjit_option> options_;
  std::vector<void*> values_;
};

}  // namespace

void serve_jit() {
  confine(true);
  wire::Channel channel;
  auto request = channel.receive<CompileRequest>();
  if (!request) return;
  try {
    Jit jit;
    seal();
    report_faults();
    channel.send(jit.compile(std::move(*request)));
  } catch (const MachineError& error) {
    channel.send(CompileReply{.result = CompileReply::Result::Unable, .log = error.what(), .cubin = {}, .ptx = {}});
  }
}

}  // namespace warpsmith
