#include "harness/compilers/nvcc.hpp"

#include "generator/core/text.hpp"
#include "harness/compilers/build_folder.hpp"
#include "harness/compilers/device_code.hpp"
#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/reproducer.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

std::optional<Toolkit> probe(Sandbox& sandbox, const fs::path& path, const std::string& origin) {
  const auto version = path.empty() ? std::nullopt : tool_version(sandbox, path);
  if (!version) return std::nullopt;
  Toolkit toolkit{.compiler = &nvcc(),
                  .path = path,
                  .version = *version,
                  .origin = origin,
                  .parts = parts_around(fs::canonical(path))};
  // Even for this it makes a temporary file.
  const TemporaryFolder scratch;
  for (const std::string& line :
       split(sandbox.run({.arguments = tool({path, "--list-gpu-code"}), .scratch = scratch.path()}).output, '\n')) {
    if (line.starts_with("sm_")) toolkit.architectures.push_back(version_parts(line.substr(3))[0]);
  }
  std::ranges::sort(toolkit.architectures);
  if (toolkit.cuda() < 1209) toolkit.lacking = {"-Ofc=min", "-Ofc=mid", "-Ofc=max"};
  if (toolkit.cuda() < 1204) toolkit.lacking.emplace_back("--jump-table-density=0");
  return toolkit;
}

/// In order of preference.
std::vector<Toolkit> all_nvccs(Sandbox& sandbox) {
  std::vector<Toolkit> found;
  if (auto toolkit = probe(sandbox, find_program("nvcc").value_or(""), "path")) found.push_back(std::move(*toolkit));
  for (const CudaHome& home : cuda_homes()) {
    // Some versions come as nvcc and ptxas alone, with no front end.
    if (!fs::exists(home.parts.root / "nvvm/libdevice") || (!found.empty() && found[0].parts.root == home.parts.root))
      continue;
    if (auto toolkit = probe(sandbox, home.parts.nvcc, home.origin)) found.push_back(std::move(*toolkit));
  }
  return found;
}

/// nvcc needs a host compiler even for device code.
std::vector<std::string> host_compiler_variables() {
  if (find_program("g++") || !environment("NVCC_CCBIN").empty() || !fs::exists(build_prefix() / "bin/g++")) return {};
  return {"NVCC_CCBIN=" + (build_prefix() / "bin/g++").string()};
}

Levels levels_with_host_pass() {
  Levels levels = nvidia_levels();
  levels.push_back({.name = "host", .turns = 3, .route = Route::HostPass, .remark = "with the host pass"});
  return levels;
}

class Nvcc : public Compiler {
 public:
  // It parses the runtime's headers first, which takes longer than a whole compile by NVRTC.
  Nvcc()
      : Compiler({.name = "nvcc",
                  .title = "nvcc",
                  .optimizer = "NVVM",
                  .least_time_share = 0.2,
                  .rival = "clang",
                  .unit_size = 96,
                  .relocatable = "-rdc=true",
                  .takes_host_code = true,
                  .replaces_device_code = true},
                 levels_with_host_pass()) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    if (!wanted.empty() && !is_version(wanted)) {
      const fs::path path = fs::is_directory(wanted) ? parts_under(fs::absolute(wanted)).nvcc : fs::absolute(wanted);
      if (auto toolkit = probe(sandbox, path, "given")) return *toolkit;
      throw UsageError(fmt::format("there is no nvcc at or under {:?}", wanted));
    }
    for (const Toolkit& toolkit : all_nvccs(sandbox)) {
      if (version_matches(toolkit.version, wanted)) return toolkit;
    }
    throw MachineError(fmt::format("nvcc {}is not installed; run `warpsmith toolkits add {}`, or give --compiler PATH",
                                   wanted.empty() ? "" : wanted + " ", wanted.empty() ? "13.0" : wanted));
  }

  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override {
    return by_version(all_nvccs(sandbox));
  }

  [[nodiscard]] std::vector<std::string> options(const Toolkit& toolkit, const BuildRequest& request) const override {
    return nvcc_options(nvidia_options(toolkit, request));
  }

  [[nodiscard]] Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    const TemporaryFolder scratch;
    std::vector<std::string> argv{nvcc_phase(request), "--keep"};
    std::ranges::copy(fill_build_folder(scratch.path(), request), std::back_inserter(argv));
    if (request.product == Product::Program) argv.insert(argv.end(), {"-o", kExecutable});
    if (request.leaves_room) argv.emplace_back("--no-compress");
    if (!request.runtime.empty()) {
      // With no runtime at all, nvcc would not link device code.
      fs::create_symlink(request.runtime, scratch.path() / "libcudart.so");
      argv.insert(argv.end(), {"--cudart=shared", "-L."});
      for (const char* check : kHostChecks) argv.insert(argv.end(), {"-Xcompiler", check});
    }
    Build made = run(sandbox, toolkit, request, scratch.path(), argv);
    if (request.product == Product::Program) {
      collect(made, scratch.path() / kExecutable, made.code.cubin);
      for (const fs::path& file : matching_paths(scratch.path(), "*.ptx"))
        made.code.ptx += read_file(file, size_t{1} << 30);
      if (made.ok() && !request.level.links()) collect_device_code(made, scratch.path(), request.sources.size());
      return made;
    }
    // The names of the files have the architecture in them in some phases.
    auto take = [&](const std::string& extension, std::string& contents) {
      const std::vector<fs::path> files = matching_paths(scratch.path(), "kernel*" + extension);
      collect(made, files.empty() ? scratch.path() / ("kernel" + extension) : files[0], contents);
    };
    if (request.product != Product::LinkTimeIr) take(".ptx", made.code.ptx);
    if (request.product != Product::Ptx) take(request.product == Product::Cubin ? ".cubin" : ".ltoir", made.code.cubin);
    return made;
  }

  [[nodiscard]] std::optional<Build> with_device_code(Sandbox& sandbox, const Toolkit& toolkit,
                                                      const BuildRequest& request, const Build& host,
                                                      const Build* front) const override {
    auto step = [&](const fs::path& folder, Product product, const std::vector<std::string>& arguments) {
      BuildRequest own = request;
      own.product = product;
      return run(sandbox, toolkit, own, folder, arguments);
    };
    return replace_device_code(step, request, host, front);
  }

  [[nodiscard]] Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                               const BuildRequest& request) const override {
    if (toolkit.parts.ptxas.empty()) return {inconclusive("there is no ptxas beside nvcc")};
    return run_ptxas(sandbox, toolkit, ptx, request);
  }

  [[nodiscard]] Reproducer reproducer(const Sample& sample, const std::string& title) const override {
    return nvidia_reproducer(sample, title);
  }

  [[nodiscard]] std::vector<std::string> reproducer_environment(const Sample& sample,
                                                                const Toolkit& toolkit) const override {
    std::vector<std::string> variables = host_compiler_variables();
    std::ranges::copy(nvidia_reproducer_environment(sample, toolkit), std::back_inserter(variables));
    return variables;
  }

 private:
  Build run(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request, const fs::path& folder,
            const std::vector<std::string>& arguments) const {
    std::vector<std::string> argv = options(toolkit, request);
    argv.insert(argv.begin(), toolkit.path);
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    const Exit exit = sandbox.run({.arguments = tool(argv),
                                   .limits = compile_limits(request.cpu_seconds),
                                   .scratch = folder,
                                   .environment = host_compiler_variables()});
    return {.outcome = diagnose_program(exit), .cpu_seconds = exit.cpu_seconds};
  }
};

}  // namespace

const Compiler& nvcc() {
  static const Nvcc only;
  return only;
}

}  // namespace warpsmith
