#include "harness/triage/confirm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/execute/gpu.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

constexpr size_t kCasesInACompile = 8;
constexpr unsigned kSureTries = 3;
constexpr unsigned kFlakyTries = 10;

Versions versions_of(Lab& lab) {
  Versions versions{.warpsmith = WARPSMITH_VERSION,
                    .toolkit = lab.toolkit().version,
                    .target = lab.target_name(),
                    .arch = lab.arch()};
  if (lab.gpu() != nullptr) {
    versions.gpu = lab.gpu()->device().name;
    versions.driver = lab.gpu()->device().driver;
  }
  return versions;
}

Answer answer_of(const Failure& failure, const Case& subject, const Outcome& outcome) {
  if (outcome.state == Outcome::State::Inconclusive) return Answer::Unknown;
  if (shows(failure, subject, outcome)) return Answer::Fails;
  return judge(subject.expected, {&outcome, 1}).kind ? Answer::FailsOtherwise : Answer::Passes;
}

/// Whether every build that is least likely to be miscompiled agrees with the failing one.
bool reference_stands_alone(Lab& lab, const Case& subject, const Outcome& failing, Meter* meter) {
  std::vector<Outcome> outcomes{failing};
  for (const char* witness : {"O0", "debug", "O3"}) {
    if (!lab.runs_each_level() || witness == failing.configuration) continue;
    outcomes.push_back(lab.run(subject, {&configuration(witness), 1},
                               {.lane = Lane::Triage, .compile_share = 0.2, .meter = meter})[0]);
    if (!judge(subject.expected, outcomes).passing.empty()) return false;
  }
  return judge(subject.expected, outcomes).suspect_reference;
}

}  // namespace

Failure failure_of(const Verdict& verdict, std::span<const Outcome> outcomes) {
  const std::string level = std::ranges::count(verdict.failing, "O3") != 0 ? "O3" : verdict.failing.at(0);
  const Outcome& outcome = *std::ranges::find(outcomes, level, &Outcome::configuration);
  return {verdict.kind.value_or(Kind::WrongOutput), level,
          outcome.state == Outcome::State::Failed ? outcome.detail : verdict.detail};
}

bool shows(const Failure& failure, const Case& subject, const Outcome& outcome) {
  return outcome.needs_unit.empty() && judge(subject.expected, {&outcome, 1}).kind == failure.kind &&
         (!is_compile_time(failure.kind) || outcome.detail == failure.detail);
}

std::string result_text(const Case& subject, const Outcome& outcome) {
  const Verdict verdict = judge(subject.expected, {&outcome, 1});
  if (const auto& m = verdict.mismatch; m && m->wrong_words != 0) {
    return fmt::format("wrong-output: word {} is {:#x} for {:#x}", m->offset / 4, m->actual, m->expected);
  }
  if (verdict.kind) return fmt::format("{}: {}", name_of(*verdict.kind), verdict.detail);
  if (outcome.detail.starts_with(kNotLaunched)) return "compiles; " + outcome.detail;
  if (verdict.incomplete) return fmt::format("{}: {}", kNotTried, outcome.detail);
  return outcome.state == Outcome::State::Ran ? std::string(kOk) : "compiles";
}

bool fail_alike(const Case& subject, const Outcome& one, const Outcome& other) {
  const Verdict verdict = judge(subject.expected, std::array{one, other});
  return verdict.failing.size() == 2 && verdict.suspect_reference;
}

Trial brisk_trial(const Failure& failure, Meter* meter) {
  return {.lane = failure.kind == Kind::WrongOutput ? Lane::Triage : Lane::Hazard,
          .compile_only = is_compile_time(failure.kind),
          .watchdog_share = 0.1,
          .compile_share = failure.kind == Kind::CompilerHang ? 0.03 : 0.1,
          .meter = meter};
}

std::vector<Answer> try_cases(Lab& lab, std::span<const Case> cases, const Failure& failure, const Trial& trial,
                              const Search& search) {
  const bool first_only = search.first_only;
  // One kernel that stops the compiler takes its unit along, so those go one to a compile.
  const bool alone = search.alone || is_compile_time(failure.kind);
  const bool dear = first_only && !is_compile_time(failure.kind) && failure.kind != Kind::WrongOutput;
  const size_t size =
      alone ? 1 : (dear || (lab.gpu() == nullptr && !lab.emulates()) ? 2 * kCasesInACompile : kCasesInACompile);
  Trial own = trial;
  own.stop_at_fault = dear;
  std::vector<Answer> answers(cases.size());
  std::atomic<bool> found = false;
  parallel_for((cases.size() + size - 1) / size, dear ? 1 : std::min(lab.cores().count(), first_only ? 4U : 8U),
               [&](size_t group) {
                 const size_t first = group * size;
                 const auto part = pointers_to(cases.subspan(first, std::min(size, cases.size() - first)));
                 for (unsigned attempt = 0; attempt < search.tries && !(first_only && found); ++attempt) {
                   const Outcomes outcomes = lab.run(part, {&configuration(failure.level), 1}, own);
                   for (size_t i = 0; i < part.size(); ++i) {
                     const Answer answer = answer_of(failure, *part[i], outcomes[i][0]);
                     answers[first + i] = std::max(answers[first + i], answer);
                     if (answer == Answer::Fails) found = true;
                   }
                 }
               });
  return answers;
}

std::vector<bool> which_fail(Lab& lab, std::span<const Case> cases, const Failure& failure, const Trial& trial,
                             const Search& search) {
  std::vector<bool> fails;
  for (Answer answer : try_cases(lab, cases, failure, trial, search)) fails.push_back(answer == Answer::Fails);
  return fails;
}

std::optional<Finding> confirm(Lab& lab, const Case& subject, const Failure& failure, Meter* meter) {
  const Configuration& level = configuration(failure.level);
  const Trial trial{.lane = Lane::Fresh, .compile_only = is_compile_time(failure.kind), .meter = meter};
  Finding finding{};
  std::optional<Outcome> failing;
  auto attempt = [&](unsigned count) {
    std::vector<Outcome> outcomes(count);
    parallel_for(count, kSureTries,
                 [&](size_t i) { outcomes[i] = std::move(lab.run(subject, {&level, 1}, trial)[0]); });
    for (Outcome& outcome : outcomes) {
      finding.tries += outcome.state == Outcome::State::Inconclusive ? 0 : 1;
      if (!shows(failure, subject, outcome)) continue;
      ++finding.reproduced;
      failing = std::move(outcome);
    }
  };
  // Waiting out the compiler's time limit is too dear to do several times.
  attempt(failure.kind == Kind::CompilerHang ? 1 : kSureTries);
  if (failure.kind != Kind::CompilerHang && finding.reproduced < kSureTries) attempt(kFlakyTries - kSureTries);
  if (!failing) return std::nullopt;
  const Verdict verdict = judge(subject.expected, {&*failing, 1});
  finding.failure = {failure.kind, failure.level, verdict.detail};
  finding.subject = subject;
  finding.options = lab.options(subject.options, level);
  finding.versions = versions_of(lab);
  finding.mismatch = verdict.mismatch;
  finding.actual = failing->outputs;
  finding.log = failing->log;
  finding.suspect_reference = !is_compile_time(failure.kind) && reference_stands_alone(lab, subject, *failing, meter);
  return finding;
}

void name_finding(Finding& finding) {
  const Failure& failure = finding.failure;
  const std::string& anchor = finding.signature.anchor;
  const bool by_message = goes_by_message(failure.kind);
  finding.id =
      fmt::format("{}-{}{:06x}", name_of(failure.kind), anchor.empty() ? "" : replace_all(anchor, "_", "-") + "-",
                  stable_hash(by_message ? failure.detail : finding.subject.source + failure.level) & 0xffffff);
}

}  // namespace warpsmith
