#include "harness/compilers/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/compilers/nvcc.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/reproducer_parts.hpp"
#include "harness/compilers/staged_reproducer.hpp"
#include "harness/compilers/user_flags.hpp"

namespace warpsmith {
namespace {

using namespace reproducer;

bool is_of_nvcc(const Sample& sample) { return &compiler_of(sample) == &nvcc(); }

std::string phase(const Sample& sample) {
  return nvcc_phase({.level = compiler_of(sample).level(sample.failure.level), .arch = {}});
}

/// Whether the compiler does not go all the way to a kernel that runs by itself.
bool has_steps(const Sample& sample) {
  const Route route = compiler_of(sample).level(sample.failure.level).route;
  // Its own main would clash with the reproducer's, and a symbol is the one name that every kernel has.
  const Case& subject = sample.subject;
  if (subject.from_user() && (subject.user().must_link || subject.is<UserProgram>() ||
                              subject.kernel.starts_with("_Z") || has_word(subject.source, "main")))
    return true;
  return (route != Route::Direct && route != Route::HostPass) || !sample.setup.ptxas.empty() ||
         sample.failure.kind == Kind::LoadFailure;
}

FrontEndScript front_end_script(const Sample& sample) {
  if (is_of_nvcc(sample)) {
    auto arguments = [](const BuildRequest& request, const std::string& from, const std::string& to) {
      std::vector<std::string> words = nvcc_options(nvidia_options({}, request));
      words.insert(words.end(), {nvcc_phase(request), from, "-o", to});
      return words;
    };
    return {.program = "nvcc", .tool = "nvcc", .arguments = arguments};
  }
  return nvrtc_script();
}

/// Whether nvcc is known to show the bug, so that repro.cu is the one to run.
bool nvcc_shows(const Sample& sample) {
  return is_of_nvcc(sample) || std::ranges::any_of(sample.blame.nvcc, [&](const Row& row) {
           return row.name == sample.setup.toolkit && sample.shows_in(row.cell);
         });
}

/// The line that builds repro.cu.
std::string nvcc_line(const Sample& sample) {
  return "nvcc " + shell_command(nvcc_options(sample.options)) +
         (is_compile_time(sample.failure.kind) ? " " + phase(sample) + " repro.cu" : " repro.cu -o repro");
}

FileSet plain_files(const Sample& sample, const std::string& title) {
  std::string delimiter = "cuda";
  for (int n = 0; contains(sample.subject.source, ")" + delimiter + "\""); ++n) delimiter = fmt::format("cuda{}", n);
  Json data = data_of(sample, title);
  data.update({{"kernel", sample.subject.source},
               {"delimiter", delimiter},
               {"options", fmt::format("{:?}", fmt::join(sample.options, ", "))},
               {"driver_library", data["runs"] ? " -lcuda" : ""}});
  FileSet files;
  if (!is_of_nvcc(sample)) files["repro_nvrtc.cpp"] = templates().fill("repro_nvrtc.cpp", data);
  data.update({{"driver", false},
               {"build", comment(nvcc_line(sample))},
               {"compiler", compiler_of(sample).info().title},
               {"detail", comment(sample.failure.detail)},
               {"form", nvcc_shows(sample) ? "nvcc" : "nvrtc"},
               {"options", shell_command(nvcc_options(sample.options))},
               {"unsafe_options", nvcc_would_evaluate(sample.options)},
               {"phase", phase(sample)}});
  for (const char* name : {"repro.cu", "repro.sh"}) files[name] = templates().fill(name, data);
  return files;
}

/// A toolkit that has what the reproducer's form needs. Many installs have nvcc or NVRTC's header, but not both.
fs::path cuda_home(bool for_nvcc) {
  fs::path beside_nvcc = find_cuda_tool("nvcc").value_or("").parent_path().parent_path();
  if (for_nvcc) return beside_nvcc;
  for (const fs::path& home : {fs::path(environment("CUDA_HOME")), beside_nvcc, fs::path("/usr/local/cuda")}) {
    if (!home.empty() && fs::exists(home / "include/nvrtc.h")) return home;
  }
  return build_prefix();
}

}  // namespace

FrontEndScript nvrtc_script() {
  auto arguments = [](const BuildRequest& request, const std::string& from, const std::string& to) {
    std::vector<std::string> words = nvidia_options({}, request);
    words.insert(words.begin(), {from, to});
    return words;
  };
  return {.program = "./nvrtc", .tool = "nvrtc", .arguments = arguments};
}

Reproducer nvidia_reproducer(const Sample& sample, const std::string& title) {
  if (has_steps(sample)) return staged_reproducer(compiler_of(sample), sample, title, front_end_script(sample));
  Reproducer made{.files = plain_files(sample, title), .tool = nvcc_shows(sample) ? "nvcc" : "NVRTC"};
  if (nvcc_shows(sample)) {
    made.command = nvcc_line(sample) + (is_compile_time(sample.failure.kind) ? "" : " && ./repro");
    made.remark = is_of_nvcc(sample) ? "" : "`repro_nvrtc.cpp` shows the same through NVRTC.";

  } else {
    made.lead = "`repro_nvrtc.cpp` compiles it with NVRTC and the options `" + shell_command(sample.options) + "`:";
    made.command = "./repro.sh";
  }
  return made;
}

std::vector<std::string> nvidia_reproducer_environment(const Sample& sample, const Toolkit& toolkit) {
  if (is_of_nvcc(sample)) return {"NVCC=" + toolkit.path.string(), "CUDA_HOME=" + toolkit.parts.root.string()};
  const bool for_nvcc = nvcc_shows(sample) && !has_steps(sample);
  // The nvcc on the PATH may be of another version.
  const fs::path home = for_nvcc && !toolkit.parts.nvcc.empty() ? toolkit.parts.root : cuda_home(for_nvcc);
  return {"NVRTC_LIBRARY=" + toolkit.path.string(), "CUDA_HOME=" + home.string()};
}

}  // namespace warpsmith
