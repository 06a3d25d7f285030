#include "harness/compilers/nvrtc.hpp"

#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/nvrtc_search.hpp"
#include "harness/compilers/reproducer.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// Where headers such as cuda_fp16.h are. An NVRTC that was installed by itself has none.
fs::path header_folder(const Toolkit& toolkit) {
  fs::path own = toolkit.path.parent_path().parent_path() / "include";
  if (fs::exists(own / "cuda_fp16.h")) return own;
  for (fs::path other :
       {build_prefix() / "targets/x86_64-linux/include", fs::path(environment("CUDA_HOME")) / "include"}) {
    if (other.is_absolute() && fs::exists(other / "cuda_fp16.h")) return other;
  }
  return "/usr/local/cuda/include";
}

Build compile(Sandbox& sandbox, const Toolkit& toolkit, CompileRequest request, unsigned cpu_seconds) {
  if (contains(request.source, "#include")) request.options.push_back("-I" + header_folder(toolkit).string());
  if (toolkit.knows("--no-cache")) request.options.emplace_back("--no-cache");
  const Exit exit =
      sandbox.run({.arguments = {"compile", toolkit.path}, .limits = compile_limits(cpu_seconds)}, wire::pack(request));
  std::string_view output = exit.output;
  auto reply = wire::unpack<CompileReply>(output);
  Build build{.outcome = {}, .cpu_seconds = exit.cpu_seconds};
  if (!reply) {
    build.outcome = diagnose_death(exit);
    return build;
  }
  const std::string log = reply->log + exit.errors;
  using enum CompileReply::Result;
  switch (reply->result) {
    case Built: build.outcome = {.state = Outcome::State::Built, .log = log}; break;
    case Refused: build.outcome = diagnose_refusal(log); break;
    case InternalError: build.outcome = diagnose_refusal(log, true); break;
    case BadOption:
      build.outcome = inconclusive("NVRTC " + toolkit.version + " refuses an option: " + printable(log), log);
      break;
    case OutOfMemory: build.outcome = inconclusive("NVRTC ran out of memory", log); break;
    case NoBuiltins:
      throw MachineError("NVRTC " + toolkit.version + " cannot load libnvrtc-builtins; install it again");
  }
  build.code = {.ptx = std::move(reply->ptx), .cubin = std::move(reply->cubin)};
  return build;
}

/// A source of which NVRTC makes this PTX again, at next to no cost, so that only its ptxas has work to do.
/// Nothing for text that is no PTX. NVRTC takes no PTX as such, and a separate ptxas may be absent or of another
/// version.
std::optional<std::string> source_for_ptx(std::string_view ptx) {
  const size_t header_end = ptx.find('\n', ptx.find("\n.address_size") + 1);
  if (!contains(ptx, "\n.address_size") || header_end == std::string_view::npos) return std::nullopt;
  // Inline assembly is passed on unread. It closes the kernel around it, and at its end opens another.
  return std::string(R"(extern "C" __global__ void before_ptx() { asm(R"ptx(ret; })")
      .append(ptx.substr(header_end))
      .append("\n.entry after_ptx() {)ptx\"); }\n");
}

class Nvrtc : public Compiler {
 public:
  Nvrtc()
      : Compiler({.name = kDefaultCompiler, .title = "NVRTC", .optimizer = "NVVM", .sibling = "nvcc"},
                 nvidia_levels()) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    return choose_nvrtc(sandbox, wanted);
  }
  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override { return installed_nvrtcs(sandbox); }

  [[nodiscard]] std::vector<std::string> options(const Toolkit& toolkit, const BuildRequest& request) const override {
    return nvidia_options(toolkit, request);
  }

  [[nodiscard]] Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    return compile(sandbox, toolkit, {request.sources.at(0), options(toolkit, request)}, request.cpu_seconds);
  }

  [[nodiscard]] Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                               const BuildRequest& request) const override {
    std::optional<std::string> source = source_for_ptx(ptx);
    if (!source) return {inconclusive("the text is no PTX")};
    Build made = compile(sandbox, toolkit, {std::move(*source), options(toolkit, request)}, request.cpu_seconds);
    made.code.ptx = ptx;
    return made;
  }

  [[nodiscard]] Reproducer reproducer(const Sample& sample, const std::string& title) const override {
    return nvidia_reproducer(sample, title);
  }

  [[nodiscard]] std::vector<std::string> reproducer_environment(const Sample& sample,
                                                                const Toolkit& toolkit) const override {
    return nvidia_reproducer_environment(sample, toolkit);
  }
};

}  // namespace

const Compiler& nvrtc() {
  static const Nvrtc only;
  return only;
}

}  // namespace warpsmith
