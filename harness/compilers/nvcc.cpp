#include "harness/compilers/nvcc.hpp"

#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/reproducer.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

std::optional<Toolkit> probe(Sandbox& sandbox, const fs::path& path) {
  const std::string release = line_with(sandbox.run({.arguments = tool({path, "--version"})}).output, {", V"});
  if (release.empty()) return std::nullopt;
  Toolkit toolkit{.compiler = &nvcc(), .path = path, .version = release.substr(release.rfind('V') + 1)};
  for (const std::string& line : split(sandbox.run({.arguments = tool({path, "--list-gpu-code"})}).output, '\n')) {
    if (line.starts_with("sm_")) toolkit.architectures.push_back(version_parts(line.substr(3))[0]);
  }
  if (toolkit.cuda() < 1209) toolkit.lacking = {"-Ofc=min", "-Ofc=mid", "-Ofc=max"};
  return toolkit;
}

class Nvcc : public Compiler {
 public:
  // It parses the runtime's headers first, which takes longer than a whole compile by NVRTC.
  Nvcc() : Compiler({.name = "nvcc", .title = "nvcc", .optimizer = "NVVM", .least_time_share = 0.2}, nvidia_levels()) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    for (const Toolkit& toolkit : installed(sandbox)) {
      if (version_matches(toolkit.version, wanted)) return toolkit;
    }
    throw MachineError(fmt::format("nvcc {} is not installed; put it on the PATH, or set CUDA_HOME", wanted));
  }

  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override {
    const auto path = find_cuda_tool("nvcc");
    const auto toolkit = path ? probe(sandbox, *path) : std::nullopt;
    return toolkit ? std::vector{*toolkit} : std::vector<Toolkit>{};
  }

  [[nodiscard]] std::vector<std::string> options(const Toolkit& toolkit, const BuildRequest& request) const override {
    return nvcc_options(nvidia_options(toolkit, request));
  }

  [[nodiscard]] Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    return run(sandbox, toolkit, "kernel.cu", request.sources.at(0), request);
  }

  [[nodiscard]] Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                               const BuildRequest& request) const override {
    return run(sandbox, toolkit, "kernel.ptx", ptx, request);
  }

  [[nodiscard]] Reproducer reproducer(const Sample& sample, const std::string& title) const override {
    return nvidia_reproducer(sample, title);
  }

  [[nodiscard]] std::vector<std::string> reproducer_environment(const Sample& sample,
                                                                const Toolkit& toolkit) const override {
    return nvidia_reproducer_environment(sample, toolkit);
  }

 private:
  Build run(Sandbox& sandbox, const Toolkit& toolkit, const char* file, const std::string& text,
            const BuildRequest& request) const {
    const TemporaryFolder scratch;
    write_scratch_file(scratch.path() / file, text);
    std::vector<std::string> argv = options(toolkit, request);
    argv.insert(argv.begin(), toolkit.path);
    argv.insert(argv.end(), {request.product == Product::Ptx ? "-ptx" : "-cubin", "--keep", file});
    const Exit exit = sandbox.run(
        {.arguments = tool(argv), .limits = compile_limits(request.cpu_seconds), .scratch = scratch.path()});
    Build made{.outcome = diagnose_program(exit), .cpu_seconds = exit.cpu_seconds};
    if (made.ok()) made.code.ptx = read_file(scratch.path() / "kernel.ptx");
    if (made.ok() && request.product == Product::Cubin) made.code.cubin = read_file(scratch.path() / "kernel.cubin");
    return made;
  }
};

}  // namespace

const Compiler& nvcc() {
  static const Nvcc only;
  return only;
}

}  // namespace warpsmith
