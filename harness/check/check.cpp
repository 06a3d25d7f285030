#include "harness/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/check/source_file.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

std::string complaint(const Opinion& opinion) { return fmt::format("{} ({})", opinion.detail, opinion.tool); }

std::string sanitizer_complaint(const Lab& lab, const Case& subject) {
  for (const Opinion& opinion : ask_compute_sanitizer(lab, std::array{&subject})) {
    if (opinion.objects()) return complaint(opinion);
  }
  return "";
}

bool builds(const Lab& lab, const Case& subject, const Level& level) {
  return lab.build(make_unit({&subject}), level).ok();
}

/// Turns the levels that fail in one way into a finding, or into a fault of the source.
void examine(const Lab& lab, const Case& subject, std::span<const Outcome> failing, CheckResult& result) {
  const Failure failure = failure_of(lab.compiler(), judge(subject.expected, failing), failing);
  const Level& level = lab.compiler().level(failure.level);
  if (failure.kind == Kind::WrongOutput && !subject.program && subject.needs.no_contraction &&
      lab.platform().floats != Floats::All)
    throw MachineError("cannot tell: the output differs at " + level.name +
                       ", but the flags let each level round floats in its own way; check without them");
  // A source that builds for the device alone may still be wrong for the host, or need a library to link.
  if (failure.kind == Kind::CompilerReject && !subject.program && (level.links() || level.route == Route::HostPass)) {
    return result.notes.push_back(fmt::format("level {} refuses the source, and warpsmith cannot tell who is right: {}",
                                              level.name, printable(error_line(failing[0].log), 400)));
  }
  // Only a generated program is known to be valid. Another source is, if it builds with or without NVVM's optimizer.
  if (failure.kind == Kind::CompilerReject && !subject.program && !builds(lab, subject, lab.compiler().unoptimized()) &&
      !builds(lab, subject, lab.compiler().witness())) {
    result.source_fault = "it does not compile: " + printable(error_line(failing[0].log), 400);
    return;
  }
  std::optional<Sample> sample = confirm(lab, subject, failure);
  if (!sample)
    return result.notes.push_back(fmt::format("a {} at {} did not show again", name_of(failure.kind), failure.level));
  sample->blame.levels = result.levels;
  const auto objection = is_compile_time(failure.kind) ? std::nullopt : gather_evidence(lab, *sample);
  if (objection && !subject.program) {
    result.source_fault = complaint(*objection);
  } else if (sample->suspect_reference && !subject.program) {
    result.source_fault = fmt::format("all levels do the same, even {}, and nothing else confirms what was expected",
                                      shell_command(lab.compiler().unoptimized().front_end));
  }
  result.samples.push_back(std::move(*sample));
}

}  // namespace

Screening screen(const Lab& lab, const Case& subject) {
  if (subject.program || subject.launches.empty() || !lab.can().runs_kernels) return {};
  const std::vector<Opinion> opinions = ask_host(lab, std::array{&subject}, true)[0];
  auto culprit = std::ranges::find(opinions, Opinion::Says::Unpredictable, &Opinion::says);
  if (culprit == opinions.end()) culprit = std::ranges::find_if(opinions, &Opinion::objects);
  return {culprit != opinions.end() ? complaint(*culprit) : "",
          opinions[0].says == Opinion::Says::CannotTell ? opinions[0].detail : ""};
}

void adopt_witness(Case& subject, std::span<const Outcome> outcomes) {
  const auto witness = std::ranges::find(outcomes, Outcome::State::Ran, &Outcome::state);
  for (size_t launch = 0; launch < subject.expected.size(); ++launch) {
    const std::vector<Argument>& arguments = subject.launches[launch].arguments;
    for (size_t i = 0; i < arguments.size(); ++i) {
      std::string& expected = subject.expected[launch].buffers[i];
      if (!arguments[i].by_value)
        expected.append(witness != outcomes.end() ? witness->outputs[launch].buffers[i] : arguments[i].bytes,
                        expected.size());
    }
  }
}

CheckResult check(const Lab& lab, Case subject, const Screening& screening, bool sanitize) {
  if (const auto lack = lab.lacks(subject)) throw UsageError(*lack + "; choose another --arch or --toolkit");
  const bool runs = !subject.launches.empty() && (lab.can().sees_front_end || screening.not_on_host.empty());
  const std::vector<Outcome> outcomes =
      lab.run(subject, lab.all_levels(), {.queue = Queue::Triage, .run = {.enabled = runs}});
  if (std::ranges::all_of(outcomes, [](const Outcome& o) {
        return o.state == Outcome::State::Inconclusive && o.obstacle != Obstacle::NotLaunched;
      })) {
    throw MachineError("the kernel could not be tried: " + outcomes[0].reason() +
                       (is_unsupported(outcomes[0]) ? "; choose another --target" : ""));
  }
  adopt_witness(subject, outcomes);
  CheckResult result;
  std::map<std::pair<Kind, std::string>, std::vector<Outcome>> by_failure;
  for (const Outcome& outcome : outcomes) {
    result.levels.push_back({outcome.level, cell_of(subject.expected, outcome)});
    if (is_unsupported(outcome))
      result.notes.push_back(fmt::format("level {} is only compiled; {}", outcome.level, outcome.reason()));
    if (const auto kind = judge(subject.expected, {&outcome, 1}).kind)
      by_failure[{*kind, is_compile_time(*kind) ? outcome.detail : ""}].push_back(outcome);
  }
  for (const auto& [key, failing] : by_failure) {
    if (result.source_fault.empty()) examine(lab, subject, failing, result);
  }
  // A race can give the right words by luck.
  if (sanitize && by_failure.empty() && !subject.program && outcomes[0].state == Outcome::State::Ran)
    result.source_fault = sanitizer_complaint(lab, subject);
  if (!result.source_fault.empty()) result.samples.clear();
  return result;
}

std::optional<Case> still_interesting(const Lab& lab, const Sample& sample, std::string source) {
  const Failure& failure = sample.failure;
  Case subject = sample.subject;
  subject.source = std::move(source);
  subject.parts.clear();
  const Trial trial = quick_trial(failure, nullptr);
  auto fails = [&] { return shows(failure, subject, lab.run(subject, lab.compiler().level(failure.level), trial)); };
  const Level& usual = lab.compiler().witness();
  const Level& witness =
      failure.level == usual.name || sample.blame.lowest_level == usual.name ? lab.compiler().unoptimized() : usual;
  if (is_compile_time(failure.kind)) {
    subject.launches.clear();
    subject.expected.clear();
    const bool valid_before = is_ok(sample.blame.levels, witness.name);
    return fails() && (!valid_before || builds(lab, subject, witness)) ? std::optional(std::move(subject))
                                                                       : std::nullopt;
  }
  // The text may compute something else now. So a good level says what is expected, once the text is known to be sound.
  for (ExpectedOutput& expected : subject.expected) expected = {std::vector<std::string>(expected.buffers.size())};
  if (!launch_fits(lab, subject)) return std::nullopt;
  const Screening screening = screen(lab, subject);
  const bool host_could = std::ranges::any_of(sample.evidence, [](const Opinion& o) {
    return o.from == Opinion::From::Host && o.says == Opinion::Says::Clean;
  });
  if (!screening.fault.empty() || (host_could && !screening.not_on_host.empty())) return std::nullopt;
  const std::vector<Outcome> good = lab.run(subject, {&witness, 1}, trial);
  if (good[0].state != Outcome::State::Ran || judge(subject.expected, good).kind) return std::nullopt;
  adopt_witness(subject, good);
  return fails() && (host_could || sanitizer_complaint(lab, subject).empty()) ? std::optional(std::move(subject))
                                                                              : std::nullopt;
}

}  // namespace warpsmith
