#include "harness/triage/confirm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/compilers/refusal.hpp"
#include "harness/lab/offer.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kSureTries = 3;
constexpr unsigned kFlakyTries = 10;
/// Starting a compiler costs as much as five small kernels. But a search for the first failure mostly ends early, so
/// its units take no further kernel once they have this much source.
constexpr size_t kSearchBytes = 8000;

/// Where each unit ends, if the cases go into units in turn.
std::vector<size_t> ends_of_units(std::span<const Case> cases, size_t most, size_t enough_bytes) {
  std::vector<size_t> ends;
  for (size_t i = 0, count = 0, bytes = 0; i < cases.size(); ++i) {
    bytes += cases[i].source.size();
    if (++count < most && bytes < enough_bytes && i + 1 < cases.size()) continue;
    ends.push_back(i + 1);
    count = bytes = 0;
  }
  return ends;
}

Answer answer_of(const Failure& failure, const Case& subject, const Outcome& outcome) {
  if (outcome.state == Outcome::State::Inconclusive) return Answer::Unknown;
  if (shows(failure, subject, outcome)) return Answer::Fails;
  return judge(subject.expected, {&outcome, 1}).kind ? Answer::FailsOtherwise : Answer::Passes;
}

/// Whether every build that is least likely to be miscompiled agrees with the failing one.
bool reference_stands_alone(const Lab& lab, const Case& subject, const Outcome& failing, Meter* meter) {
  std::vector<Outcome> outcomes{failing};
  const Compiler& compiler = lab.compiler();
  for (const Level* level : {&compiler.witness(), &compiler.unoptimized(), &compiler.main_level()}) {
    if (!lab.target().runs_each_level() || std::ranges::count(outcomes, level->name, &Outcome::level) != 0) continue;
    outcomes.push_back(
        lab.run(subject, *level, {.queue = Queue::Triage, .build = {.time_share = 0.2}, .meter = meter}));
    if (!judge(subject.expected, outcomes).passing.empty()) return false;
  }
  return judge(subject.expected, outcomes).suspect_reference;
}

/// A hang that comes as a surprise gets the whole watchdog, since it may be a fault that the driver has yet to report.
Outcome run_to_a_sure_kind(const Lab& lab, const Case& subject, const Level& level, Trial trial) {
  Outcome outcome = lab.run(subject, level, trial);
  if (!outcome.failed_as(Kind::KernelHang) || trial.queue == Queue::Hazard || trial.run.time_share >= 1) return outcome;
  trial.run.time_share = 1;
  return lab.run(subject, level, trial);
}

}  // namespace

Failure failure_of(const Compiler& compiler, const Verdict& verdict, std::span<const Outcome> outcomes) {
  const std::string& usual = compiler.main_level().name;
  const std::string level = std::ranges::count(verdict.failing, usual) != 0 ? usual : verdict.failing.at(0);
  const Outcome& outcome = *std::ranges::find(outcomes, level, &Outcome::level);
  return {verdict.kind.value_or(Kind::WrongOutput), level,
          outcome.state == Outcome::State::Failed ? outcome.detail : verdict.detail};
}

bool shows(const Failure& failure, const Case& subject, const Outcome& outcome) {
  return outcome.needs_unit.empty() && judge(subject.expected, {&outcome, 1}).kind == failure.kind &&
         (!is_compile_time(failure.kind) || outcome.detail == failure.detail);
}

bool fail_alike(const Case& subject, const Outcome& one, const Outcome& other) {
  const Verdict verdict = judge(subject.expected, std::array{one, other});
  return verdict.failing.size() == 2 && verdict.suspect_reference;
}

Trial quick_trial(const Failure& failure, Meter* meter) {
  // The driver can take longer to report a fault than a short watchdog waits, and it would then look like a hang.
  const bool faults = failure.kind == Kind::DeviceFault || failure.kind == Kind::IllegalInstruction;
  return {.queue = failure.kind == Kind::WrongOutput ? Queue::Triage : Queue::Hazard,
          .build = {.time_share = failure.kind == Kind::CompilerHang ? 0.03 : 0.1},
          .run = {.enabled = !is_compile_time(failure.kind), .time_share = faults ? 1 : 0.1},
          .meter = meter};
}

Cell try_cell(const Lab& lab, const Case& subject, const Level& level, const Trial& trial, unsigned tries) {
  // A compiler that builds this kernel needs no try with an empty one. Other routes load libraries that may be broken.
  if (const auto lack = level.is_plain() ? plainly_lacks(lab, level) : lacks(lab, level))
    return Cell::not_tried(scrub(*lack));
  if (const auto lack = lacks(lab, subject)) return Cell::not_tried(*lack);
  if (const auto lack = lacks(subject, level)) return Cell::not_tried(*lack);
  for (; tries > 0; --tries) {
    const Outcome outcome = run_to_a_sure_kind(lab, subject, level, trial);
    const Verdict verdict = judge(subject.expected, {&outcome, 1});
    if (const auto lack = verdict.kind && goes_by_message(*verdict.kind) ? lacks(lab, level) : std::nullopt)
      return Cell::not_tried(scrub(*lack));
    if (const auto note = lab.toolkit().borrows_for(subject.source); note && verdict.kind == Kind::CompilerReject)
      return Cell::not_tried(*note);
    if (subject.from_user() && verdict.kind == Kind::CompilerReject && refusal_in(outcome.log) == RefusedFor::Missing)
      return Cell::not_tried(scrub(verdict.detail));
    if (verdict.kind) return Cell::failing(*verdict.kind, goes_by_message(*verdict.kind) ? scrub(verdict.detail) : "");
    if (verdict.incomplete) return Cell::not_tried(scrub(outcome.reason()));
  }
  return Cell::passed();
}

std::vector<Answer> try_cases(const Lab& lab, std::span<const Case> cases, const Failure& failure, const Trial& trial,
                              const Search& search) {
  const bool first_only = search.first_only;
  // One kernel that stops the compiler takes its unit along, so those go one to a compile.
  const bool alone = search.alone || is_compile_time(failure.kind);
  const bool costly = first_only && !is_compile_time(failure.kind) && is_costly(failure.kind);
  const size_t unit = lab.compiler().info().unit_size;
  const size_t most = alone ? 1 : (costly ? unit / 2 : (first_only ? unit / 4 : unit));
  const std::vector<size_t> ends = ends_of_units(cases, most, first_only ? kSearchBytes : SIZE_MAX);
  const unsigned threads = costly || (first_only && !alone) ? 1 : std::min(lab.cores().count(), first_only ? 4U : 8U);
  Trial own = trial;
  own.run.stop_at_fault = costly;
  std::vector<Answer> answers(cases.size());
  std::atomic<bool> found = false;
  parallel_for(ends.size(), threads, [&](size_t group) {
    const size_t first = group == 0 ? 0 : ends[group - 1];
    const auto part = pointers_to(cases.subspan(first, ends[group] - first));
    for (unsigned attempt = 0; attempt < search.tries && !(first_only && found); ++attempt) {
      const Outcomes outcomes = lab.run(part, {&lab.compiler().level(failure.level), 1}, own);
      for (size_t i = 0; i < part.size(); ++i) {
        Answer answer = answer_of(failure, *part[i], outcomes[i][0]);
        // An edit may bring in an operation whose result cannot be foretold here.
        if (answer == Answer::Fails && lacks(lab, *part[i])) answer = Answer::Unknown;
        answers[first + i] = std::max(answers[first + i], answer);
        if (answer == Answer::Fails) found = true;
      }
    }
  });
  return answers;
}

std::vector<bool> which_fail(const Lab& lab, std::span<const Case> cases, const Failure& failure, const Trial& trial,
                             const Search& search) {
  std::vector<bool> fails;
  for (Answer answer : try_cases(lab, cases, failure, trial, search)) fails.push_back(answer == Answer::Fails);
  return fails;
}

std::optional<Sample> confirm(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter, Queue queue) {
  const Level& level = lab.compiler().level(failure.level);
  const Trial trial{.queue = queue, .run = {.enabled = !is_compile_time(failure.kind)}, .meter = meter};
  Sample sample{};
  std::optional<Outcome> failing;
  auto attempt = [&](unsigned count) {
    std::vector<Outcome> outcomes(count);
    parallel_for(count, kSureTries, [&](size_t i) { outcomes[i] = lab.run(subject, level, trial); });
    for (Outcome& outcome : outcomes) {
      sample.tries += outcome.state == Outcome::State::Inconclusive ? 0 : 1;
      if (!shows(failure, subject, outcome)) continue;
      ++sample.reproduced;
      failing = std::move(outcome);
    }
  };
  // Waiting out the compiler's time limit is too costly to do several times.
  attempt(failure.kind == Kind::CompilerHang ? 1 : kSureTries);
  if (failure.kind != Kind::CompilerHang && sample.reproduced < kSureTries) attempt(kFlakyTries - kSureTries);
  if (!failing) return std::nullopt;
  const Verdict verdict = judge(subject.expected, {&*failing, 1});
  sample.failure = {failure.kind, failure.level, verdict.detail};
  sample.subject = subject;
  sample.options = lab.options(subject, level);
  sample.setup = lab.setup();
  sample.mismatch = verdict.mismatch;
  sample.actual = failing->outputs;
  sample.explanations = explanations_of(subject, sample.actual);
  sample.partial_explanations = partial_explanations_of(subject, sample.actual);
  sample.log = failing->log;
  sample.compile_limit = static_cast<unsigned>(lab.compile_limit());
  if (level.edits_ptx()) {
    // No compiler makes this PTX by itself, so the reproducer starts from it.
    Build front = lab.build(make_unit({&subject}), level,
                            {.queue = Queue::Triage, .build = {.product = Product::Ptx}, .meter = meter});
    if (front.ok()) sample.listings[kPtxFile] = std::move(front.code.ptx);
  }
  // What a user's source must give was settled by its witnesses.
  sample.suspect_reference =
      !is_compile_time(failure.kind) && !subject.from_user() && reference_stands_alone(lab, subject, *failing, meter);
  return sample;
}

}  // namespace warpsmith
