#include "harness/compilers/clang.hpp"

#include <mutex>

#include "generator/core/text.hpp"
#include "harness/compilers/clang_command.hpp"
#include "harness/compilers/llvm_passes.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/staged_reproducer.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

class Clang : public Compiler {
 public:
  // clang takes the approximate sqrtf from libdevice, and has no option for the exact one. It takes
  // __cluster_dims__, but leaves it out of the PTX.
  explicit Clang(fs::path program)
      : Compiler({.name = "clang",
                  .title = "clang",
                  .optimizer = "LLVM",
                  .least_time_share = 0.2,
                  .rival = kDefaultCompiler,
                  .unit_size = 128,
                  .inexact = {"sqrtf"},
                  .relocatable = "-fgpu-rdc",
                  .takes_host_code = true,
                  .inlines_math = true,
                  .clusters = false},
                 clang_levels()),
        program_(std::move(program)) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    const bool by_path = !wanted.empty() && !is_version(wanted);
    const std::vector<CudaHome> homes =
        by_path ? std::vector<CudaHome>{{parts_under(fs::absolute(wanted)), "given"}} : cuda_homes();
    const Toolkit alone = find(sandbox);
    for (const CudaHome& home : homes) {
      const auto toolkit = with_cuda(sandbox, alone, home);
      if (toolkit && (by_path || version_matches(toolkit->version, wanted))) return *toolkit;
    }
    if (by_path)
      throw UsageError(fmt::format("{:?} lacks ptxas, libdevice or the headers of CUDA, which clang needs", wanted));
    throw MachineError(fmt::format(
        "clang needs ptxas, libdevice and the headers of CUDA{}; run `warpsmith toolkits add {}`, or set CUDA_HOME",
        wanted.empty() ? "" : " " + wanted, wanted.empty() ? "13.0" : wanted));
  }

  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override {
    std::vector<Toolkit> found;
    const Toolkit alone = find(sandbox);
    for (const CudaHome& home : cuda_homes()) {
      if (auto toolkit = with_cuda(sandbox, alone, home)) found.push_back(std::move(*toolkit));
    }
    return by_version(std::move(found));
  }

  [[nodiscard]] std::vector<std::string> options(const Toolkit& /*toolkit*/,
                                                 const BuildRequest& request) const override {
    return clang_options(request);
  }

  [[nodiscard]] Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    if (request.product == Product::Program) return link_with_clang(sandbox, toolkit, request);
    Build front = run_clang(sandbox, toolkit, request);
    if (request.product == Product::Ptx) return front;
    return followed_by(std::move(front),
                       [&](const Compiled& code) { return assemble(sandbox, toolkit, code.ptx, request); });
  }

  [[nodiscard]] Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                               const BuildRequest& request) const override {
    return run_ptxas(sandbox, toolkit, ptx, request);
  }

  [[nodiscard]] Reproducer reproducer(const Sample& sample, const std::string& title) const override {
    auto arguments = [](const BuildRequest& request, const std::string& from, const std::string& to) {
      std::vector<std::string> words = clang_options(request);
      words.insert(words.end(), {from, "-o", to});
      if (request.product != Product::Program) words.insert(words.end() - 3, "-S");
      if (request.product == Product::Program)
        words.insert(words.end(), kClangLibraries.begin(), kClangLibraries.end());
      return words;
    };
    return staged_reproducer(*this, sample, title,
                             {.program = "clang++", .tool = "clang", .arguments = arguments, .makes_cubins = false});
  }

  [[nodiscard]] std::vector<std::string> reproducer_environment(const Sample& /*sample*/,
                                                                const Toolkit& toolkit) const override {
    return {"CLANG=" + toolkit.path.string(), "CUDA_HOME=" + toolkit.parts.root.string()};
  }

  [[nodiscard]] const PassControl* pass_control() const override { return &llvm_passes(); }

  [[nodiscard]] std::optional<Level> trapping_level() const override {
    // The driver passes no sanitizer on to a GPU's compiler.
    const std::string checks = "signed-integer-overflow,shift-exponent,array-bounds,return";
    Level level = unoptimized();
    level.front_end.insert(level.front_end.end(), {"-gline-tables-only", "-Xclang", "-fsanitize=" + checks, "-Xclang",
                                                   "-fsanitize-trap=" + checks});
    return level;
  }

 private:
  /// The program, with no CUDA yet.
  Toolkit find(Sandbox& sandbox) const {
    const fs::path path = !program_.empty() ? program_ : usual_clang().value_or("clang++");
    const auto release = clang_version(sandbox, path);
    if (!release) throw MachineError("clang is not installed; put clang++ on the PATH, or give --compiler PATH");
    Toolkit toolkit{.compiler = this, .path = path, .version = {}, .release = *release};
    const Exit cpus =
        sandbox.run({.arguments = tool({path, "--target=nvptx64-nvidia-cuda", "--print-supported-cpus"})});
    for (const std::string& line : split(cpus.output + cpus.errors, '\n')) {
      if (trim(line).starts_with("sm_")) toolkit.architectures.push_back(version_parts(trim(line).substr(3))[0]);
    }
    if (toolkit.architectures.empty())
      throw MachineError(path.string() + " was built without the NVPTX target; give another with --compiler PATH");
    return toolkit;
  }

  static std::optional<Toolkit> with_cuda(Sandbox& sandbox, Toolkit toolkit, const CudaHome& home) {
    const bool whole = !home.parts.ptxas.empty() && !home.parts.libdevice.empty();
    const auto version = whole ? tool_version(sandbox, home.parts.ptxas) : std::nullopt;
    if (!version) return std::nullopt;
    toolkit.version = *version;
    toolkit.origin = home.origin;
    toolkit.parts = home.parts;
    const std::vector<int> own = std::exchange(toolkit.architectures, ptxas_architectures(sandbox, home.parts.ptxas));
    std::erase_if(toolkit.architectures, [&](int number) { return std::ranges::count(own, number) == 0; });
    return toolkit;
  }

  fs::path program_;
};

}  // namespace

std::optional<fs::path> usual_clang() {
  const auto own = find_program(build_prefix() / "bin/clang++");
  return own ? own : find_program("clang++");
}

const Compiler& clang() {
  static const Clang usual{fs::path()};
  return usual;
}

const Compiler& clang_at(const fs::path& program) {
  static std::mutex mutex;
  static std::map<fs::path, Clang> others;
  const std::scoped_lock lock(mutex);
  return others.try_emplace(program, program).first->second;
}

std::optional<std::string> clang_version(Sandbox& sandbox, const fs::path& program) {
  constexpr std::string_view kBefore = "clang version ";
  const std::string line = line_with(sandbox.run({.arguments = tool({program, "--version"})}).output, {kBefore});
  if (line.empty()) return std::nullopt;
  const size_t start = line.find(kBefore) + kBefore.size();
  return printable(line.substr(start, line.find(' ', start) - start), 40);
}

}  // namespace warpsmith
