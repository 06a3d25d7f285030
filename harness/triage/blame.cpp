#include "harness/triage/blame.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/rewrite/workarounds.hpp"
#include "harness/support/privacy.hpp"
#include "harness/triage/reduction.hpp"

namespace warpsmith {
namespace {

constexpr std::string_view kFrontEnd = "front end or NVVM";

/// The highest level at which the bug does not show; null if there is none.
const char* best_good_level(const Blame& b) {
  for (const char* level : {"O3", "O2", "O1", "O0", "debug"}) {
    if (std::ranges::count(b.levels, Row{level, std::string(kOk)}) != 0) return level;
  }
  return nullptr;
}

class Inquiry {
 public:
  Inquiry(Lab& lab, const Finding& finding, Meter* meter)
      : lab_(lab),
        finding_(finding),
        level_(configuration(finding.failure.level)),
        trial_(brisk_trial(finding.failure, meter)) {}

  Blame run(const Compilers& compilers) {
    Blame b;
    for (const Configuration& level : configurations()) {
      if (lab_.toolkit().accepts(level)) ask(b.levels, level.name, finding_.subject, level, trial_);
    }
    // The host target runs nothing that another compiler made, and the emulator gets no PTX from nvcc.
    const bool takes_cubins = trial_.compile_only || lab_.gpu() != nullptr;
    if (takes_cubins || lab_.emulates()) {
      for (const Toolkit& toolkit : compilers.toolkits) ask_toolkit(b.toolkits, toolkit);
      if (compilers.nvcc && takes_cubins) ask_toolkit(b.nvcc, *compilers.nvcc);
    }
    for (int arch : trial_.compile_only || lab_.emulates() ? lab_.toolkit().architectures : std::vector<int>{}) {
      Trial trial = trial_;
      trial.arch = static_cast<unsigned>(arch);
      if (trial.arch >= 70) ask(b.architectures, fmt::format("sm_{}", arch), finding_.subject, level_, trial);
    }
    parallel_for(questions_.size(), 4, [&](size_t i) { questions_[i](); });
    summarize(b);
    b.workarounds = workarounds(b);
    return b;
  }

 private:
  [[nodiscard]] std::string result_of(const Case& subject, const Configuration& level, const Trial& trial) const {
    if (const auto lack = lab_.lacks(subject, trial)) return fmt::format("{}: {}", kNotTried, *lack);
    for (unsigned attempt = tries_for(finding_); true; --attempt) {
      const std::vector<Outcome> outcomes = lab_.run(subject, {&level, 1}, trial);
      const Verdict verdict = judge(subject.expected, outcomes);
      if (verdict.kind)
        return std::string(name_of(*verdict.kind)) +
               (goes_by_message(*verdict.kind) ? ": " + scrub(verdict.detail) : "");
      if (verdict.incomplete) return fmt::format("{}: {}", kNotTried, scrub(outcomes[0].detail));
      if (attempt == 1) return std::string(kOk);
    }
  }

  void ask(std::vector<Row>& table, const std::string& name, const Case& subject, const Configuration& level,
           const Trial& trial) {
    table.push_back({name, ""});
    questions_.emplace_back([this, &table, &subject, &level, trial, row = table.size() - 1] {
      table[row].result = result_of(subject, level, trial);
    });
  }

  void ask_toolkit(std::vector<Row>& table, const Toolkit& toolkit) {
    Trial trial = trial_;
    trial.toolkit = &toolkit;
    // nvcc parses the runtime's headers first, which takes longer than a whole compile by NVRTC.
    if (toolkit.kind == Toolkit::Kind::Nvcc) trial.compile_share = 0.2;
    if (toolkit.accepts(level_) && toolkit.builds_for(lab_.arch()))
      return ask(table, toolkit.version, finding_.subject, level_, trial);
    table.push_back({toolkit.version, fmt::format("{}: it lacks the level or the architecture", kNotTried)});
  }

  [[nodiscard]] Outcome emulate(const Configuration& level) const {
    // A hang that is only seen here is not confirmed by anything else, so it gets the full limit.
    Trial trial = trial_;
    trial.watchdog_share = 1;
    trial.ptx_only = trial.emulate = true;
    return lab_.run(finding_.subject, {&level, 1}, trial)[0];
  }

  /// Says in `b` what the PTX computes. Returns the stage if that settles it.
  std::optional<std::string> stage_by_ptx(Blame& b) const {
    const Case& subject = finding_.subject;
    auto kind_of = [&](const Outcome& outcome) { return judge(subject.expected, {&outcome, 1}).kind; };
    auto is_right = [&](const Outcome& outcome) { return outcome.state == Outcome::State::Ran && !kind_of(outcome); };
    const Outcome own = emulate(level_);
    if (is_right(own)) {
      b.ptx = "Emulated, the PTX computes the expected output.";
      return "ptxas";
    }
    if (!kind_of(own) || is_compile_time(*kind_of(own))) {
      b.ptx = fmt::format("The PTX could not be emulated ({}).", scrub(own.detail));
      return std::nullopt;
    }
    const Outcome seen = finding_.failure.kind == Kind::WrongOutput
                             ? Outcome{.state = Outcome::State::Ran, .outputs = finding_.actual}
                             : failed(finding_.failure.kind, finding_.failure.detail);
    const bool alike = lab_.emulates() || fail_alike(subject, own, seen);
    const char* how = lab_.emulates() ? "fails" : (alike ? "fails as on the GPU" : "fails, but not as on the GPU");
    b.ptx = fmt::format("Emulated, the PTX {} ({}).", how, result_text(subject, own));
    // With -G, NVVM only translates what the front end gives it.
    const Outcome plain = level_.name == "debug" ? own : emulate(configuration("debug"));
    if (is_right(plain)) {
      b.ptx += " That of -G computes the expected output.";
      return alike ? "NVVM" : "probably NVVM";
    }
    if (!alike) return std::nullopt;
    if (!fail_alike(subject, own, plain)) return std::string(kFrontEnd);
    if (level_.name != "debug") b.ptx += " So does that of -G, which NVVM does not optimize.";
    return "front end";
  }

  std::string stage(Blame& b) const {
    if (trial_.compile_only) {
      // For a virtual architecture NVRTC stops at the PTX.
      Trial trial = trial_;
      trial.ptx_only = true;
      return lab_.build(make_unit({&finding_.subject}), level_, trial).ok() ? "ptxas" : std::string(kFrontEnd);
    }
    if (lab_.gpu() == nullptr && !lab_.emulates()) return "host compiler";
    const std::optional<std::string> settled = stage_by_ptx(b);
    if (lab_.emulates()) return settled && settled != "ptxas" ? *settled : std::string(kFrontEnd);
    if (settled) return *settled;
    // If the same PTX comes out right when ptxas does not optimize, ptxas is at fault.
    Configuration unoptimized{level_.name, front_end_options(level_)};
    unoptimized.options.emplace_back("-Xptxas=-O0");
    if (level_.name != "O0" && result_of(finding_.subject, unoptimized, trial_) == kOk) return "ptxas";
    // The fast-compile modes set ptxas's level by themselves, so that test says nothing of them.
    if (level_.name.starts_with("fc-")) return "NVVM or ptxas";
    const bool same_ptx_is_right = level_.name.starts_with('O') && std::ranges::any_of(b.levels, [](const Row& row) {
                                     return row.name.starts_with('O') && row.result == kOk;
                                   });
    return same_ptx_is_right ? "ptxas" : "probably " + std::string(kFrontEnd);
  }

  void summarize(Blame& b) const {
    auto is_bad = [&](const Row& row) { return finding_.shows_in(row); };
    b.stage = stage(b);
    const auto lowest = std::ranges::find_if(b.levels, is_bad);
    b.lowest_level = lowest != b.levels.end() ? lowest->name : level_.name;
    for (const Row& row : b.toolkits) {
      if (is_bad(row) && b.first_bad.empty()) b.first_bad = row.name;
      if (is_bad(row)) b.first_fixed.clear();
      if (row.result == kOk && !b.first_bad.empty() && b.first_fixed.empty()) b.first_fixed = row.name;
    }
  }

  [[nodiscard]] std::vector<std::string> workarounds(const Blame& b) const {
    std::vector<std::string> found;
    std::vector<Rewritten> rewrites =
        finding_.subject.program ? workarounds_for(*finding_.subject.program) : std::vector<Rewritten>{};
    std::vector<char> works(rewrites.size());
    parallel_for(rewrites.size(), 4, [&](size_t i) {
      const auto changed = try_case(std::move(rewrites[i].program));
      const bool same_output = changed && std::ranges::equal(changed->expected, finding_.subject.expected, {},
                                                             &ExpectedOutput::buffers, &ExpectedOutput::buffers);
      works[i] = same_output && result_of(*changed, level_, trial_) == kOk ? 1 : 0;
    });
    for (size_t i = 0; i < rewrites.size(); ++i) {
      if (works[i] != 0 && std::ranges::count(found, rewrites[i].advice) == 0) found.push_back(rewrites[i].advice);
    }
    if (const char* level = best_good_level(b))
      found.push_back(fmt::format("compile with `{}`", configuration(level).options[0]));
    return found;
  }

  Lab& lab_;
  const Finding& finding_;
  const Configuration& level_;
  Trial trial_;
  std::vector<std::function<void()>> questions_;
};

std::string disassemble(Sandbox& sandbox, const fs::path& disassembler, const std::string& cubin) {
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / "kernel.cubin", cubin);
  const Exit exit =
      sandbox.run({.arguments = tool({disassembler, "--print-code", "kernel.cubin"}), .scratch = scratch.path()});
  return exit.ok() ? exit.output : "";
}

}  // namespace

Compilers Compilers::find(Lab& lab) {
  Compilers found{installed_toolkits(lab.sandbox()), find_nvcc(lab.sandbox())};
  std::erase_if(found.toolkits, [&](const Toolkit& toolkit) { return toolkit.version == lab.toolkit().version; });
  found.toolkits.push_back(lab.toolkit());
  std::ranges::sort(found.toolkits, {}, [](const Toolkit& toolkit) { return version_parts(toolkit.version); });
  return found;
}

Blame blame(Lab& lab, const Finding& finding, const Compilers& compilers, Meter* meter) {
  return Inquiry(lab, finding, meter).run(compilers);
}

FileSet listings(Lab& lab, const Finding& finding, Meter* meter) {
  const Unit unit = make_unit({&finding.subject});
  const Trial trial = brisk_trial(finding.failure, meter);
  Trial ptx_only = trial;
  ptx_only.ptx_only = true;
  FileSet files;
  if (Build build = lab.build(unit, configuration(finding.failure.level), ptx_only); build.ok())
    files["kernel.ptx"] = std::move(build.ptx);
  const auto disassembler = find_cuda_tool("nvdisasm");
  auto list = [&](const char* role, const std::string& level) {
    const Build build = lab.build(unit, configuration(level), trial);
    const std::string sass = build.ok() ? disassemble(lab.sandbox(), *disassembler, build.cubin) : "";
    if (!sass.empty()) files[fmt::format("{}-{}.sass", role, level)] = sass;
  };
  if (!disassembler) return files;
  if (!is_compile_time(finding.failure.kind)) list("bad", finding.failure.level);
  if (const char* level = best_good_level(finding.blame)) list("good", level);
  return files;
}

}  // namespace warpsmith
