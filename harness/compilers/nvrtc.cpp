#include "harness/compilers/nvrtc.hpp"

#include "generator/core/text.hpp"
#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/nvrtc_search.hpp"
#include "harness/compilers/reproducer.hpp"
#include "harness/sandbox/compile_protocol.hpp"

namespace warpsmith {
namespace {

/// Half of NVRTC's start goes into page faults.
constexpr const char* kLargePages =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold=16777216";

Build compile(Sandbox& sandbox, const Toolkit& toolkit, CompileRequest request, const BuildRequest& build) {
  for (const fs::path& folder : build.include_folders) request.options.push_back("-I" + folder.string());
  for (const fs::path& folder : {toolkit.parts.headers, toolkit.parts.cccl}) {
    if (!folder.empty() && contains(request.source, "#include")) request.options.push_back("-I" + folder.string());
  }
  if (toolkit.knows("--no-cache")) request.options.emplace_back("--no-cache");
  Command command{.arguments = {"compile", toolkit.path}, .limits = compile_limits(build.cpu_seconds)};
  if (build.quick_start) command.environment.emplace_back(kLargePages);
  Build made = diagnose_child(sandbox.run(command, wire::pack(request)), toolkit.label());
  if (const auto note = toolkit.borrows_for(request.source)) made.outcome.log += "note: " + *note + "\n";
  return made;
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
      : Compiler({.name = kDefaultCompiler,
                  .title = "NVRTC",
                  .optimizer = "NVVM",
                  .sibling = "nvcc",
                  .rival = "clang",
                  .relocatable = "-rdc=true",
                  .holds_ptxas = true,
                  .generic_lambdas_from = 1304},
                 nvidia_levels()) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    return choose_nvrtc(sandbox, wanted);
  }
  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override { return installed_nvrtcs(sandbox); }

  [[nodiscard]] std::vector<std::string> options(const Toolkit& toolkit, const BuildRequest& request) const override {
    return nvidia_options(toolkit, request);
  }

  [[nodiscard]] Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    return compile(sandbox, toolkit,
                   {request.sources.at(0), options(toolkit, request), request.product == Product::LinkTimeIr}, request);
  }

  [[nodiscard]] Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                               const BuildRequest& request) const override {
    std::optional<std::string> source = source_for_ptx(ptx);
    if (!source) return {inconclusive("the text is no PTX")};
    Build made = compile(sandbox, toolkit, {std::move(*source), options(toolkit, request)}, request);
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
