#include "harness/compilers/llvm_passes.hpp"

#include "generator/core/text.hpp"
#include "harness/compilers/clang_command.hpp"
#include "harness/compilers/diagnosis.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kAllPasses = 1000000;

/// From lines such as "BISECT: running pass (12) instcombine on k".
std::vector<std::string> passes_in(const std::string& log) {
  std::vector<std::string> names;
  for (const std::string& line : split(log, '\n')) {
    const std::string start = fmt::format("BISECT: running pass ({}) ", names.size() + 1);
    if (line.starts_with(start))
      names.push_back(printable(line.substr(start.size(), line.rfind(" on ") - start.size()), 80));
  }
  return names;
}

class LlvmPasses : public PassControl {
 public:
  [[nodiscard]] Level limited(Level level, unsigned passes) const override {
    level.front_end.insert(level.front_end.end(), {"-mllvm", fmt::format("-opt-bisect-limit={}", passes)});
    return level;
  }

  [[nodiscard]] std::vector<std::string> passes(Sandbox& sandbox, const Toolkit& toolkit,
                                                const BuildRequest& request) const override {
    return list(sandbox, toolkit, request, {});
  }

  [[nodiscard]] std::optional<Ir> ir(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request,
                                     unsigned pass) const override {
    // The passes on IR come first. The rest belong to the code generator.
    const bool on_ir = pass != 0 && pass <= list(sandbox, toolkit, request, {"-emit-llvm"}).size();
    std::vector<std::string> more{"-emit-llvm"};
    if (on_ir) more.insert(more.end(), {"-Xclang", "-disable-llvm-passes"});
    Build made = run_clang(sandbox, toolkit, request, more);
    if (!made.ok()) return std::nullopt;
    const std::string& effort = request.level.front_end.at(0);
    const std::string llc = fmt::format("llc {} -mcpu={}{}", effort, request.arch.name(), ptx_feature(made.code.ptx));
    return Ir{std::move(made.code.ptx), on_ir ? fmt::format("opt {} {} | {} -o {}", effort, kIrFile, llc, kPtxFile)
                                              : fmt::format("{} {} -o {}", llc, kIrFile, kPtxFile)};
  }

  [[nodiscard]] std::optional<LibraryTrial> try_library(Sandbox& sandbox, const Toolkit& toolkit,
                                                        const BuildRequest& request) const override {
    const Build plain = run_clang(sandbox, toolkit, request, {"-emit-llvm", "-Xclang", "-disable-llvm-passes"});
    LibraryTrial trial;
    std::string wrapping;
    std::string function;
    for (const std::string& line : split(plain.code.ptx, '\n')) {
      if (line.starts_with("define "))
        function = line.substr(line.find('@') + 1, line.find('(', line.find('@')) - line.find('@') - 1);
      const std::string changed =
          function.starts_with("__nv_") ? replace_all(replace_all(line, " nsw ", " "), " nuw ", " ") : line;
      if (changed != line && std::ranges::count(trial.functions, function) == 0) trial.functions.push_back(function);
      wrapping += changed + "\n";
    }
    if (trial.functions.empty()) return std::nullopt;
    auto to_ptx = [&](const std::string& ir) {
      const TemporaryFolder scratch;
      write_scratch_file(scratch.path() / kIrFile, ir);
      return sandbox
          .run({.arguments = tool({toolkit.path, "--target=nvptx64-nvidia-cuda", "-march=" + request.arch.name(),
                                   "-nogpulib", "--cuda-feature=" + replace_all(ptx_feature(ir), " -mattr=", ""),
                                   request.level.front_end.at(0), "-w", "-S", kIrFile, "-o", "-"}),
                .limits = compile_limits(request.cpu_seconds),
                .scratch = scratch.path()})
          .output;
    };
    trial.ptx = to_ptx(plain.code.ptx);
    trial.wrapping_ptx = to_ptx(wrapping);
    return trial;
  }

 private:
  std::vector<std::string> list(Sandbox& sandbox, const Toolkit& toolkit, BuildRequest request,
                                const std::vector<std::string>& more) const {
    request.level = limited(request.level, kAllPasses);
    std::string log;
    run_clang(sandbox, toolkit, request, more, &log);
    return passes_in(log);
  }

  /// llc does not take the version of PTX from the IR.
  static std::string ptx_feature(const std::string& text) {
    const size_t at = text.find("+ptx");
    return at == std::string::npos ? ""
                                   : " -mattr=" + text.substr(at, text.find_first_not_of("0123456789", at + 4) - at);
  }
};

}  // namespace

const PassControl& llvm_passes() {
  static const LlvmPasses only;
  return only;
}

}  // namespace warpsmith
