#include "harness/triage/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <regex>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

/// Words a thread, where no file gives a buffer's size.
constexpr size_t kSpareWords = 64;

/// Each kernel's name, and whether it takes two pointers.
std::map<std::string, bool> kernels_in(const std::string& ptx) {
  std::map<std::string, bool> kernels;
  for (size_t at = ptx.find(".entry "); at != std::string::npos; at = ptx.find(".entry ", at + 1)) {
    const size_t open = ptx.find('(', at);
    const std::vector<std::string> params = split(std::string_view(ptx).substr(open, ptx.find(')', open) - open), ',');
    kernels[ptx.substr(at + 7, open - at - 7)] =
        params.size() == 2 &&
        std::ranges::all_of(params, [](const std::string& p) { return contains(p, "64 ") && !contains(p, "["); });
  }
  return kernels;
}

std::string result_text(const Case& subject, const Outcome& outcome) {
  const Verdict verdict = judge(subject.expected, {&outcome, 1});
  if (verdict.mismatch && verdict.mismatch->wrong_words != 0) {
    return fmt::format("wrong-output: word {} is {:#x} for {:#x}", verdict.mismatch->offset / 4,
                       verdict.mismatch->actual, verdict.mismatch->expected);
  }
  if (verdict.kind) return fmt::format("{}: {}", name_of(*verdict.kind), verdict.detail);
  if (verdict.incomplete) return fmt::format("{}: {}", kNotTried, outcome.detail);
  return outcome.state == Outcome::State::Ran ? std::string(kOk) : "compiles";
}

/// Asks the host before the GPU gets a kernel that could hang or fault by its own doing.
void screen(Lab& lab, const Case& subject, CheckResult& result) {
  const auto opinions = ask_host(lab, std::array{&subject}, true);
  // A race explains whatever else went wrong.
  auto culprit =
      std::ranges::find_if(opinions[0], [](const Opinion& o) { return o.detail.starts_with("a data race"); });
  if (culprit == opinions[0].end()) culprit = std::ranges::find_if(opinions[0], &Opinion::objects);
  if (culprit != opinions[0].end()) result.source_fault = fmt::format("{} ({})", culprit->detail, culprit->tool);
  if (opinions[0][0].says == Opinion::Says::CannotTell)
    result.notes.push_back("the source is not checked on the host: " + opinions[0][0].detail);
}

/// With no expected output, the first level that ran stands in for it. The input must come back unchanged.
void adopt_witness(Case& subject, std::span<const Outcome> outcomes) {
  const auto witness = std::ranges::find(outcomes, Outcome::State::Ran, &Outcome::state);
  for (size_t i = 0; i < subject.launches.size(); ++i) {
    std::vector<std::string> buffers;
    for (const Argument& argument : subject.launches[i].arguments) buffers.push_back(argument.bytes);
    subject.expected.push_back({witness != outcomes.end() ? witness->outputs[i].buffers : buffers});
  }
}

}  // namespace

Case case_from_source(Lab& lab, const SourceFile& file, std::vector<std::string>& notes) {
  Case subject{.source = file.source, .kernel = file.kernel.empty() ? "k" : file.kernel};
  if (!std::regex_match(subject.kernel, std::regex(R"([A-Za-z_]\w{0,150})")))
    throw UsageError(fmt::format("--kernel {:?} is no C name", file.kernel));
  if (contains(file.source, std::string_view("\0", 1)))
    throw UsageError("the source holds a NUL byte; save it as UTF-8 text");
  if (contains(file.source, "__int128")) subject.options.emplace_back("--device-int128");
  const Build build = lab.build(make_unit({&subject}), configuration("O0"), {.ptx_only = true});
  if (build.ok()) {
    const std::map<std::string, bool> kernels = kernels_in(build.ptx);
    if (file.kernel.empty() && kernels.size() == 1) subject.kernel = kernels.begin()->first;
    if (!kernels.contains(subject.kernel) || subject.kernel.starts_with("_Z")) {
      throw UsageError(fmt::format(
          "the source has no extern \"C\" kernel named {} (it has: {}); declare one so, or name it with --kernel",
          file.kernel.empty() ? "k" : file.kernel, fmt::join(std::views::keys(kernels), ", ")));
    }
    if (!kernels.at(subject.kernel)) {
      notes.emplace_back("the kernel does not take (const unsigned* in, unsigned* out), so it is only compiled");
      return subject;
    }
  }
  const size_t spare = 4 * kSpareWords * file.shape.threads();
  const std::string input = file.input.empty() ? std::string(spare, '\0') : file.input;
  subject.launches.push_back(
      {.shape = file.shape,
       .arguments = {{"in", input}, {"out", std::string(file.expected ? file.expected->size() : spare, kPoison)}}});
  if (file.expected) subject.expected.push_back({{input, *file.expected}});
  return subject;
}

CheckResult check(Lab& lab, Case subject) {
  CheckResult result;
  const bool runnable = !subject.launches.empty() && lab.target_name() != "compile";
  if (runnable && !subject.program) screen(lab, subject, result);
  if (!result.source_fault.empty()) return result;

  const std::vector<Configuration> levels = lab.all_levels();
  const bool host_cannot = lab.gpu() == nullptr && !result.notes.empty();
  const std::vector<Outcome> outcomes =
      lab.run(subject, levels, {.lane = Lane::Triage, .compile_only = !runnable || host_cannot});
  if (subject.expected.empty()) adopt_witness(subject, outcomes);
  std::map<std::pair<Kind, std::string>, std::vector<Outcome>> by_failure;
  for (const Outcome& outcome : outcomes) {
    result.levels.push_back({outcome.configuration, result_text(subject, outcome)});
    if (const auto kind = judge(subject.expected, {&outcome, 1}).kind)
      by_failure[{*kind, is_compile_time(*kind) ? outcome.detail : ""}].push_back(outcome);
  }
  if (std::ranges::all_of(outcomes, [](const Outcome& o) { return o.state == Outcome::State::Inconclusive; })) {
    throw MachineError("the kernel could not be tried: " + outcomes[0].detail);
  }
  for (const auto& [key, failing] : by_failure) {
    // Only a generated program is known to be valid. Another source is, if it builds without optimization.
    if (key.first == Kind::CompilerReject && !subject.program &&
        !lab.build(make_unit({&subject}), configuration("debug"), {}).ok()) {
      result.source_fault = "it does not compile: " + printable(line_with(failing[0].log, {"error", "fatal"}), 400);
      break;
    }
    std::optional<Finding> finding = confirm(lab, subject, failure_of(judge(subject.expected, failing), failing));
    if (!finding) {
      result.notes.push_back(
          fmt::format("a {} at {} did not show again", name_of(key.first), failing[0].configuration));
      continue;
    }
    const auto objection = is_compile_time(key.first) ? std::nullopt : gather_evidence(lab, *finding);
    if (objection && !subject.program) {
      result.source_fault = fmt::format("{} ({})", objection->detail, objection->tool);
      break;
    }
    name_finding(*finding);
    result.findings.push_back(std::move(*finding));
  }
  if (!result.source_fault.empty()) result.findings.clear();
  return result;
}

}  // namespace warpsmith
