#include "harness/triage/replay.hpp"

#include "harness/compilers/registry.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/languages.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {
namespace {

bool can_show(const Lab& lab, const Sample& sample) {
  if (is_compile_time(sample.failure.kind) || lab.target().name() == sample.setup.target) return true;
  const Abilities finder = abilities_of(sample.setup.target);
  return finder.sees_front_end && lab.can().sees_front_end && (lab.can().sees_back_end || sample.blame.shows_in_ptx());
}

/// A crash is at another place in each version.
std::string_view without_address(std::string_view detail) { return detail.substr(0, detail.find("+0x")); }

bool same_message(const Failure& now, const Failure& then) {
  if (known_by_message(now) && known_by_message(then))
    return without_address(now.detail) == without_address(then.detail);
  return signal_in(now.detail) == signal_in(then.detail);
}

bool is_later_version(const Lab& lab, const Sample& sample) {
  const Setup here = lab.setup();
  const Setup& then = sample.setup;
  if (here.arch != then.arch || here.compiler != then.compiler || here.flags != then.flags) return false;
  const bool own_back_end = then.ptxas.empty() && !sample.blame.first_bad.empty();
  return version_parts(here.back_end_version()) >
             version_parts(own_back_end ? sample.blame.first_bad : then.back_end_version()) ||
         version_parts(here.compiler_version) > version_parts(then.compiler_version);
}

}  // namespace

SampleTally try_samples(const Lab& lab, const Bug& bug, const Trial& trial) {
  const Failure& failure = bug.report.failure;
  SampleTally tally;
  for (const auto& [name, text] : bug.samples) {
    std::optional<Case> subject;
    try {
      subject = make_case(parse_any_program(text));
    } catch (const MalformedProgram&) {
      continue;
    }
    const Lab own = lab.for_source(*subject->format);
    const Level* level = own.compiler().find_level(failure.level);
    if (level == nullptr || lacks(own, *subject)) continue;
    ++tally.built;
    const Cell cell = try_cell(own, *subject, *level, trial, bug.report.tries_to_clear());
    // A sample that is not reduced may have met the bug in another form, such as a hang.
    if (cell.state == Cell::State::Fails && is_compile_time(cell.kind) == is_compile_time(failure.kind))
      ++tally.failing;
    if (cell.state == Cell::State::NotTried) ++tally.spoiled;
  }
  return tally;
}

Replay replay(const Lab& lab, const Bug& bug, const Trial& trial) {
  const Sample& sample = bug.report;
  using enum Replay::Result;
  const Kind kind = sample.failure.kind;
  const Level* level = lab.compiler().find_level(sample.failure.level);
  if (!can_show(lab, sample)) return {NotTried, fmt::format("it needs the {} target", sample.setup.target)};
  if (const auto lack = level == nullptr ? "it is another compiler's" : lacks(lab, *level))
    return {NotTried, fmt::format("this toolkit has no level {}: {}", sample.failure.level, *lack)};
  if (const auto lack = lacks(lab, sample.subject)) return {NotTried, *lack};
  for (unsigned tries = sample.tries_to_clear(); tries > 0; --tries) {
    const Outcome outcome = lab.run(sample.subject, *level, trial);
    const Verdict verdict = judge(sample.subject.expected, {&outcome, 1});
    const bool same_words = !goes_by_message(kind) || same_message({kind, level->name, verdict.detail}, sample.failure);
    if (verdict.kind == kind && same_words) return {Remains, verdict.detail};
    if (verdict.kind) return {FailsOtherwise, fmt::format("{} {}", name_of(*verdict.kind), verdict.detail)};
    if (verdict.incomplete) return {NotTried, outcome.reason()};
  }
  const SampleTally samples = try_samples(lab, bug, trial);
  if (samples.failing != 0)
    return {Remains, fmt::format("its kernel passes, but {} of its {} samples fail", samples.failing, samples.built),
            true};
  if (samples.spoiled != 0) return {NotTried, "its kernel passes, but some of its samples could not be tried"};
  return {is_later_version(lab, sample) ? Fixed : Absent};
}

Replay replay_quickly(const Lab& lab, const Bug& bug) {
  return replay(lab, bug, quick_trial(bug.report.failure, nullptr));
}

Replay replay_in_full(const Lab& lab, const Bug& bug) {
  const Kind kind = bug.report.failure.kind;
  return replay(
      lab, bug,
      {.queue = ends_executor(kind) ? Queue::Hazard : Queue::Triage, .run = {.enabled = !is_compile_time(kind)}});
}

Replay replay_on_build(const Lab& lab, const Bug& bug, const Replayer& replayer) {
  const Setup& then = bug.report.setup;
  Replay here = replayer(lab, bug);
  if (here.result == Replay::Result::Remains) return here;
  if (then.compiler != lab.compiler().info().name)
    return {Replay::Result::NotTried, "it was found with " + compiler_of(bug.report).info().title};
  if (then.flags == lab.setup().flags && then.arch == lab.arch()) return here;
  const Lab flagged = lab.with_flags(then.flags);
  if (then.arch == lab.arch()) return replayer(flagged, bug);
  return replayer(lab.can().sees_back_end ? flagged.elsewhere(then.arch) : flagged.with_arch(then.arch), bug);
}

Replay replay_as_found(const Lab& lab, const LabOptions& given, const Bug& bug) {
  const Sample& sample = bug.report;
  Lab own = given.flags.empty() ? lab.with_flags(sample.setup.flags) : lab;
  try {
    own = own.for_source(*sample.subject.format);
    if (given.compiler.empty() && sample.setup.compiler != own.compiler().info().name)
      own = own.with_toolkit(compiler_of(sample).choose(lab.sandbox(), is_version(given.toolkit) ? given.toolkit : ""));
  } catch (const MachineError& error) {
    return {Replay::Result::NotTried, error.what()};
  }
  return replay_in_full(own, bug);
}

}  // namespace warpsmith
