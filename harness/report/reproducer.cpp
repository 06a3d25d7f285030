#include "harness/report/reproducer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "harness/report/reproducer_text.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"
#include "harness/support/words.hpp"
#include "harness/triage/reduction.hpp"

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
size_t shown_launch(const Finding& finding) { return finding.mismatch ? finding.mismatch->launch : 0; }

std::string data(const Finding& finding) {
  const Launch& launch = finding.subject.launches.at(shown_launch(finding));
  const ExpectedOutput& expected = finding.subject.expected.at(shown_launch(finding));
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

std::string run(const Finding& finding, bool driver) {
  const Launch& launch = finding.subject.launches.at(shown_launch(finding));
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
                               finding.subject.kernel, launch.shape.grid, block, launch.shared_bytes)}};
  }
  fields["stack"] = launch.stack_bytes == 0 ? "" : stack;
  return fill(kRun, fields);
}

std::string nvcc_form(const Finding& finding) {
  Fields fields{{"title", comment(finding.title())},
                {"build", comment(nvcc_line(finding))},
                {"kernel", finding.subject.source},
                {"detail", comment(finding.failure.detail)}};
  if (is_compile_time(finding.failure.kind)) return fill(kNvccCompileForm, fields);
  fields.insert({{"includes", std::string(kIncludes)}, {"data", data(finding)}, {"run", run(finding, false)}});
  return fill(kNvccForm, fields);
}

std::string nvrtc_form(const Finding& finding) {
  const bool runs = !is_compile_time(finding.failure.kind);
  std::string delimiter = "cuda";
  for (int n = 0; contains(finding.subject.source, ")" + delimiter + "\""); ++n) delimiter = fmt::format("cuda{}", n);
  const std::string main =
      runs ? fill(kNvrtcRunMain, {{"data", data(finding)},
                                  {"load", std::string(finding.emulated() ? kLoadCubinOrPtx : kLoadCubin)},
                                  {"kernel_name", finding.subject.kernel},
                                  {"run", run(finding, true)}})
           : fill(kNvrtcCompileMain, {{"seconds", kHangSeconds}});
  return fill(kNvrtcForm,
              {{"title", comment(finding.title())},
               {"libraries", runs ? " -lcuda" : ""},
               {"cuda_header", runs ? "#include <cuda.h>\n" : ""},
               {"includes", std::string(kIncludes)},
               {"delimiter", delimiter},
               {"kernel", finding.subject.source},
               {"options", fmt::format("{:?}", fmt::join(finding.options, ", "))},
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

std::string script(const Finding& finding) {
  const bool runs = !is_compile_time(finding.failure.kind);
  const Fields nvcc{{"options", shell_command(nvcc_options(finding.options))}, {"seconds", kHangSeconds}};
  return fill(kScript, {{"form", nvcc_shows(finding) ? "nvcc" : "nvrtc"},
                        {"nvcc", fill(runs ? kScriptBuilds : kScriptCompiles, nvcc)},
                        {"driver", runs ? " \\\n    -L\"$cuda/lib64/stubs\" -L\"$target/lib/stubs\" -lcuda" : ""},
                        {"tries", std::to_string(finding.flaky() ? 2 * tries_for(finding) : 1)},
                        {"signals", std::string(runs ? "" : kScriptSignals)}});
}

}  // namespace

bool nvcc_shows(const Finding& finding) {
  return std::ranges::any_of(finding.blame.nvcc, [&](const Row& row) {
    return row.name == finding.versions.toolkit && finding.shows_in(row);
  });
}

std::string nvcc_line(const Finding& finding) {
  return "nvcc " + shell_command(nvcc_options(finding.options)) +
         (is_compile_time(finding.failure.kind) ? " -cubin repro.cu" : " repro.cu -o repro");
}

FileSet reproducer_files(const Finding& finding) {
  return {{"repro.cu", nvcc_form(finding)}, {"repro_nvrtc.cpp", nvrtc_form(finding)}, {"repro.sh", script(finding)}};
}

bool shown_standalone(const Finding& finding) { return contains(finding.standalone, kVerified); }

std::string run_standalone(Sandbox& sandbox, const Finding& finding, const Toolkit* toolkit) {
  if (toolkit == nullptr) return "not verified: NVRTC " + finding.versions.toolkit + " is not installed here";
  if (!is_compile_time(finding.failure.kind) && finding.versions.target != "gpu" && !finding.emulated()) {
    return "not verified: the reproducer is for a GPU, and the bug was found on the " + finding.versions.target +
           " target";
  }
  const TemporaryFolder scratch;
  for (const auto& [name, contents] : reproducer_files(finding)) write_scratch_file(scratch.path() / name, contents);
  std::vector<std::string> variables{"NVRTC_LIBRARY=" + toolkit->path.string()};
  variables.push_back("CUDA_HOME=" + cuda_home(nvcc_shows(finding)).string());
  if (!find_program("c++") && environment("CXX").empty() && fs::exists(build_prefix() / "bin/g++"))
    variables.push_back("CXX=" + (build_prefix() / "bin/g++").string());
  const Exit exit = sandbox.run({.arguments = tool({"./repro.sh"}, Reach::Gpu),
                                 .limits = {.seconds = 180, .memory = size_t{8} << 30},
                                 .scratch = scratch.path(),
                                 .environment = variables});
  const std::string form = nvcc_shows(finding) ? "nvcc" : "NVRTC";
  if (exit.ending == Ending::Exited && exit.code == 1)
    return fmt::format("{} in an empty folder, with {} {}", kVerified, form, toolkit->version);
  if (exit.ok()) return fmt::format("not verified: repro.sh did not show the bug with {} {}", form, toolkit->version);
  const std::string why = line_with(exit.output + exit.errors, {"cannot tell", "error while loading"});
  return "not verified: " + printable(why.empty() ? "repro.sh " + exit.describe() : why);
}

}  // namespace warpsmith
