#include "harness/compilers/reproducer_parts.hpp"

#include <cmath>

#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"
#include "harness/support/unicode.hpp"
#include "harness/support/words.hpp"

namespace warpsmith::reproducer {
namespace {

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

}  // namespace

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

// A backslash at the end would pull the next line into the comment.
std::string comment(const std::string& text) { return replace_all(one_line(scrub(text)), "\\", "/"); }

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
  std::string open;
  for (const OpenBytes& o : expected.open)
    open += fmt::format("    {{\"{}\", {}, {}}},\n", launch.arguments.at(o.argument).name, o.offset, o.size);
  Fields fields{{"arguments", arguments}, {"tolerances", ""}, {"forgive", ""}};
  for (const auto& [list, table, code] : {std::tuple{rows, kTolerances, kForgive}, {open, kOpenBytes, kForgiveOpen}}) {
    if (list.empty()) continue;
    fields["tolerances"] += fill(table, {{"rows", list}});
    fields["forgive"] += code;
  }
  return fill(kData, fields);
}

std::string run(const Sample& sample, bool driver) {
  const Launch& launch = sample.subject.launches.at(shown_launch(sample));
  const std::string block = fmt::format("{}", fmt::join(launch.shape.block, ", "));
  const std::string grid = fmt::format("{}", fmt::join(launch.grid(), ", "));
  const std::string stack = fmt::format(
      "  need({}, {}));\n", driver ? "cuCtxSetLimit(CU_LIMIT_STACK_SIZE" : "cudaDeviceSetLimit(cudaLimitStackSize",
      launch.stack_bytes);
  Fields fields{{"pointer", "CUdeviceptr"},
                {"allocate", "cuMemAlloc"},
                {"upload", "cuMemcpyHtoD(buffers[i], words.data(), 4 * words.size())"},
                {"download", "cuMemcpyDtoH(words.data(), buffers[i] - 4 * guard, 4 * words.size())"},
                {"query", "cuStreamQuery(0)"},
                {"not_ready", "CUDA_ERROR_NOT_READY"},
                {"launch", fmt::format("cuLaunchKernel(kernel, {}, {}, {}, 0, parameters.data(), nullptr)", grid, block,
                                       launch.shared_bytes)}};
  if (!driver) {
    fields = {
        {"pointer", "char*"},
        {"allocate", "cudaMalloc"},
        {"upload", "cudaMemcpy(buffers[i], words.data(), 4 * words.size(), cudaMemcpyHostToDevice)"},
        {"download", "cudaMemcpy(words.data(), buffers[i] - 4 * guard, 4 * words.size(), cudaMemcpyDeviceToHost)"},
        {"query", "cudaStreamQuery(0)"},
        {"not_ready", "cudaErrorNotReady"},
        {"launch", fmt::format("cudaLaunchKernel((const void*)::{}, dim3({}), dim3({}), parameters.data(), {}, 0)",
                               sample.subject.kernel, grid, block, launch.shared_bytes)}};
  }
  fields["prepare"] = launch.stack_bytes == 0 ? "" : stack;
  if (launch.asks_for_shared()) {
    const std::string call = driver ? "cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"
                                    : "cudaFuncSetAttribute((const void*)::" + sample.subject.kernel +
                                          ", cudaFuncAttributeMaxDynamicSharedMemorySize";
    fields["prepare"] += fmt::format("  need({}, {}));\n", call, launch.shared_bytes);
  }
  return fill(kRun, fields);
}

}  // namespace warpsmith::reproducer
