#include "harness/compilers/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "harness/compilers/nvidia_flags.hpp"
#include "harness/compilers/reproducer_text.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

using namespace reproducer;
using Fields = std::map<std::string_view, std::string>;

constexpr const char* kHangSeconds = "20";

/// One pass, so that an @ in a filled-in text stays as it is.
std::string fill(std::string_view text, const Fields& fields) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = text[at] == '@' ? text.find('@', at + 1) : std::string_view::npos;
    const auto field = end == std::string_view::npos ? fields.end() : fields.find(text.substr(at + 1, end - at - 1));
    out += field == fields.end() ? std::string(1, text[at]) : field->second;
    if (field != fields.end()) at = end;
  }
  return out;
}

/// A backslash at the end would pull the next line into the comment.
std::string comment(const std::string& text) { return replace_all(printable(scrub(text)), "\\", "/"); }

/// As a buffer is on the device: its last word filled up with the guard's pattern.
std::string word_list(std::string bytes) {
  bytes.append((4 - (bytes.size() % 4)) % 4, '\x5c');
  if (bytes.size() > 16 && bytes.substr(4) == bytes.substr(0, bytes.size() - 4)) {
    return fmt::format("std::vector<unsigned>({}, {})", bytes.size() / 4, format_words(bytes.substr(0, 4))[0]);
  }
  return fmt::format("{{{}}}", fmt::join(format_words(bytes, ", "), ",\n      "));
}

/// The launches to reproduce with: only the one that went wrong, or else the first.
size_t shown_launch(const Sample& sample) { return sample.mismatch ? sample.mismatch->launch : 0; }

std::string data(const Sample& sample) {
  const Launch& launch = sample.subject.launches.at(shown_launch(sample));
  const ExpectedOutput& expected = sample.subject.expected.at(shown_launch(sample));
  std::string arguments;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& a = launch.arguments[i];
    arguments += fmt::format("    {{\"{}\", {},\n     {},\n     {}}},\n", a.name, a.by_value, word_list(a.bytes),
                             a.by_value || expected.buffers[i] == a.bytes ? "{}" : word_list(expected.buffers[i]));
  }
  std::string rows;
  for (const Tolerance& t : expected.tolerances) {
    rows += fmt::format("    {{\"{}\", {}, {}}},\n", launch.arguments.at(t.argument).name, t.offset / 4,
                        std::isfinite(t.error) ? fmt::format("{:e}", t.error) : "INFINITY");
  }
  return fill(kData, {{"arguments", arguments},
                      {"tolerances", rows.empty() ? "" : fill(kTolerances, {{"rows", rows}})},
                      {"forgive", std::string(rows.empty() ? "" : kForgive)}});
}

std::string run(const Sample& sample, bool driver) {
  const Launch& launch = sample.subject.launches.at(shown_launch(sample));
  const std::string block = fmt::format("{}", fmt::join(launch.shape.block, ", "));
  const std::string stack = fmt::format(
      "  need({}, {}));\n", driver ? "cuCtxSetLimit(CU_LIMIT_STACK_SIZE" : "cudaDeviceSetLimit(cudaLimitStackSize",
      launch.stack_bytes);
  Fields fields{{"pointer", "CUdeviceptr"},
                {"allocate", "cuMemAlloc"},
                {"upload", "cuMemcpyHtoD(buffers[i], words.data(), 4 * words.size())"},
                {"download", "cuMemcpyDtoH(words.data(), buffers[i] - 4 * guard, 4 * words.size())"},
                {"query", "cuStreamQuery(0)"},
                {"not_ready", "CUDA_ERROR_NOT_READY"},
                {"launch", fmt::format("cuLaunchKernel(kernel, {}, 1, 1, {}, {}, 0, parameters.data(), nullptr)",
                                       launch.shape.grid, block, launch.shared_bytes)}};
  if (!driver) {
    fields = {
        {"pointer", "char*"},
        {"allocate", "cudaMalloc"},
        {"upload", "cudaMemcpy(buffers[i], words.data(), 4 * words.size(), cudaMemcpyHostToDevice)"},
        {"download", "cudaMemcpy(words.data(), buffers[i] - 4 * guard, 4 * words.size(), cudaMemcpyDeviceToHost)"},
        {"query", "cudaStreamQuery(0)"},
        {"not_ready", "cudaErrorNotReady"},
        {"launch", fmt::format("cudaLaunchKernel((const void*)::{}, dim3({}), dim3({}), parameters.data(), {}, 0)",
                               sample.subject.kernel, launch.shape.grid, block, launch.shared_bytes)}};
  }
  fields["stack"] = launch.stack_bytes == 0 ? "" : stack;
  return fill(kRun, fields);
}

/// Whether nvcc is known to show the bug, so that repro.cu is the one to run.
bool nvcc_shows(const Sample& sample) {
  return std::ranges::any_of(
      sample.blame.nvcc, [&](const Row& row) { return row.name == sample.setup.toolkit && sample.shows_in(row.cell); });
}

/// The line that builds repro.cu.
std::string nvcc_line(const Sample& sample) {
  return "nvcc " + shell_command(nvcc_options(sample.options)) +
         (is_compile_time(sample.failure.kind) ? " -cubin repro.cu" : " repro.cu -o repro");
}

std::string nvcc_form(const Sample& sample, const std::string& title) {
  Fields fields{{"title", comment(title)},
                {"build", comment(nvcc_line(sample))},
                {"kernel", sample.subject.source},
                {"detail", comment(sample.failure.detail)}};
  if (is_compile_time(sample.failure.kind)) return fill(kNvccCompileForm, fields);
  fields.insert({{"includes", std::string(kIncludes)}, {"data", data(sample)}, {"run", run(sample, false)}});
  return fill(kNvccForm, fields);
}

std::string nvrtc_form(const Sample& sample, const std::string& title) {
  const bool runs = !is_compile_time(sample.failure.kind);
  std::string delimiter = "cuda";
  for (int n = 0; contains(sample.subject.source, ")" + delimiter + "\""); ++n) delimiter = fmt::format("cuda{}", n);
  const std::string main =
      runs ? fill(kNvrtcRunMain, {{"data", data(sample)},
                                  {"load", std::string(sample.emulated() ? kLoadCubinOrPtx : kLoadCubin)},
                                  {"kernel_name", sample.subject.kernel},
                                  {"run", run(sample, true)}})
           : fill(kNvrtcCompileMain, {{"seconds", kHangSeconds}});
  return fill(kNvrtcForm,
              {{"title", comment(title)},
               {"libraries", runs ? " -lcuda" : ""},
               {"cuda_header", runs ? "#include <cuda.h>\n" : ""},
               {"includes", std::string(kIncludes)},
               {"delimiter", delimiter},
               {"kernel", sample.subject.source},
               {"options", fmt::format("{:?}", fmt::join(sample.options, ", "))},
               {"compile_failed",
                runs ? "2" : "result == NVRTC_ERROR_COMPILATION || result == NVRTC_ERROR_INTERNAL_ERROR ? 1 : 2"},
               {"main", main}});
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

std::string script(const Sample& sample) {
  const bool runs = !is_compile_time(sample.failure.kind);
  const Fields nvcc{{"options", shell_command(nvcc_options(sample.options))}, {"seconds", kHangSeconds}};
  return fill(kScript, {{"form", nvcc_shows(sample) ? "nvcc" : "nvrtc"},
                        {"nvcc", fill(runs ? kScriptBuilds : kScriptCompiles, nvcc)},
                        {"driver", runs ? " \\\n    -L\"$cuda/lib64/stubs\" -L\"$target/lib/stubs\" -lcuda" : ""},
                        {"tries", std::to_string(sample.flaky() ? 2 * sample.tries_needed() : 1)},
                        {"signals", std::string(runs ? "" : kScriptSignals)}});
}

}  // namespace

Reproducer nvidia_reproducer(const Sample& sample, const std::string& title) {
  Reproducer made{.files = {{"repro.cu", nvcc_form(sample, title)},
                            {"repro_nvrtc.cpp", nvrtc_form(sample, title)},
                            {"repro.sh", script(sample)}},
                  .tool = nvcc_shows(sample) ? "nvcc" : "NVRTC"};
  if (nvcc_shows(sample)) {
    made.command = nvcc_line(sample) + (is_compile_time(sample.failure.kind) ? "" : " && ./repro");
    made.remark = "`repro_nvrtc.cpp` shows the same through NVRTC.";
  } else {
    made.lead = "`repro_nvrtc.cpp` compiles it with NVRTC and the options `" + shell_command(sample.options) + "`:";
    made.command = "./repro.sh";
  }
  return made;
}

std::vector<std::string> nvidia_reproducer_environment(const Sample& sample, const Toolkit& toolkit) {
  return {"NVRTC_LIBRARY=" + toolkit.path.string(), "CUDA_HOME=" + cuda_home(nvcc_shows(sample)).string()};
}

}  // namespace warpsmith
