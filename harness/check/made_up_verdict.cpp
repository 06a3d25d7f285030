#include "harness/check/made_up_verdict.hpp"

#include "harness/check/source_reasons.hpp"
#include "harness/check/vote.hpp"
#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

/// The strict mode knows which bits the ISA fixes, down to the sign of a zero. It runs only some kernels.
void consult_strict_mode(const Lab& lab, const Case& subject, std::span<const Outcome> outcomes, Screening& screening) {
  std::vector<const RunOutput*> others;
  for (const Outcome& outcome : outcomes) {
    if (outcome.state == Outcome::State::Ran && outcome.outputs[0].buffers != screening.emulated->buffers)
      others.push_back(outcome.outputs.data());
  }
  if (others.empty()) return;
  Outcome strict =
      lab.emulated().execute(make_unit({&subject}), lab.compiler().unoptimized(), screening.code,
                             {.queue = Queue::Triage, .run = {.sanitizer = {.enabled = true, .strict = true}}})[0];
  if (strict.state != Outcome::State::Ran) return;
  RunOutput& fixed = strict.outputs[0];
  for (size_t i = 0; i < fixed.trace.buffers.size(); ++i) {
    for (size_t at = 0; at < fixed.trace.buffers[i].size(); ++at) {
      Taint& taint = fixed.trace.buffers[i][at];
      Taint& usual = screening.emulated->trace.buffers[i][at];
      auto differs = [&](const RunOutput* other) { return other->buffers[i][at] != fixed.buffers[i][at]; };
      taint = without(taint, kTaintsFormat) != 0 ? kTaintUnset : 0;
      // As for the bits of a NaN that are used as an integer.
      if (taint != 0 && (usual & kTaintInexact) == 0) usual |= kTaintFromUnset;
      screening.fixed_by_isa = screening.fixed_by_isa || (taint == 0 && std::ranges::any_of(others, differs));
    }
  }
  if (screening.fixed_by_isa) screening.emulated = std::move(fixed);
}

/// Where every level is wrong, the emulator alone might be. But if the GPU gives the emulator's output for another form
/// of the kernel that means the same, it has contradicted itself.
bool an_equal_form_is_right(const Lab& lab, const Sample& sample) {
  constexpr size_t kMostForms = 64;
  const Case& subject = sample.subject;
  const ProgramPtr program =
      find_language("ptx").adopt({.source = subject.source, .name = subject.kernel, .launches = subject.launches});
  if (!program) return false;
  std::vector<Case> forms{make_case(program)};
  for (const Trigger& trigger : program->triggers()) {
    const ProgramPtr equal =
        trigger.is_pair() && forms.size() < kMostForms ? program->hide(trigger).value_or(nullptr) : nullptr;
    if (!equal) continue;
    Case form = make_case(equal);
    if (std::ranges::equal(form.expected, forms[0].expected, {}, &ExpectedOutput::buffers, &ExpectedOutput::buffers))
      forms.push_back(std::move(form));
  }
  const std::vector<Answer> answers = try_cases(lab, forms, sample.failure, {.queue = Queue::Triage});
  return answers[0] == Answer::Fails && std::ranges::count(answers, Answer::Passes) != 0;
}

/// Why a wrong run is not yet the compiler's fault. Empty if it is.
std::string lack_of_proof(const Lab& lab, const CheckResult& result) {
  if (result.samples.empty() ||
      std::ranges::any_of(result.samples, [](const Sample& s) { return is_compile_time(s.failure.kind); }))
    return "";
  const Sample& sample = result.samples[0];
  const bool none_is_right = std::ranges::none_of(result.levels, [](const Row& row) { return row.cell.ok(); });
  const bool is_ptx = sample.subject.is_ptx();
  if (none_is_right && sample.failure.kind != Kind::WrongOutput)
    return fmt::format("every level ends with a {} ({}), which the launch may have caused",
                       name_of(sample.failure.kind), sample.failure.detail);
  if (none_is_right && is_ptx && !an_equal_form_is_right(lab, sample))
    return "every level differs from the emulator, and nothing could tell who is right: " +
           result.levels[0].cell.detail;
  // Made-up integers may overflow, which only a front end may take for undefined.
  if (!is_ptx && !result.caveat.empty() && fails_wherever_optimized(lab.compiler(), result.levels))
    return "the optimized levels differ, but nothing could check that the source is defined for made-up data";
  return "";
}

LaunchVerdict set_aside(std::string why) { return {{.ruling = Ruling::Undecided, .reason = std::move(why)}, true}; }

}  // namespace

std::string why_unfit(const Screening& screening) {
  for (const std::string& why : {screening.fault(), screening.bad_launch, screening.trouble}) {
    if (!why.empty()) return why;
  }
  return screening.emulated ? "" : "the emulator cannot run it: " + screening.opinions.at(0).detail;
}

LaunchVerdict judge_made_up(const LevelBuilds& builds, const Case& subject, Screening screening) {
  const Lab& lab = builds.lab();
  std::vector<Outcome> outcomes;
  Vote vote;
  // The host target builds by itself.
  bool suspicious = !lab.can().sees_front_end;
  if (!suspicious) {
    outcomes = builds.run(subject);
    if (subject.is_ptx()) consult_strict_mode(lab, subject, outcomes, screening);
    vote = hold_vote(lab, subject, screening, outcomes, false);
    const bool fails = std::ranges::any_of(
        outcomes, [](const Outcome& o) { return o.state == Outcome::State::Failed && !is_compile_time(o.failure); });
    if (vote.unclear && !fails) return set_aside(vote.doubt);
    suspicious = fails || !vote.wrong.empty() || !vote.doubt.empty() || vote.against_emulator;
  }
  const bool extreme = screening.extreme_data;
  if (suspicious && !subject.is_ptx()) {
    screening = screen(lab, subject);
    screening.extreme_data = extreme;
    if (const std::string why = why_unfit(screening); !why.empty())
      return set_aside("the launch does not suit the source: " + why);
  }

  CheckResult result = check(lab, subject, screening, std::move(outcomes));
  if (result.ruling == Ruling::NoBug) result.caveat.clear();
  if (result.ruling == Ruling::NoBug && vote.against_emulator) {
    const Mismatch& m = *vote.against_emulator;
    result.ruling = Ruling::Undecided;
    result.reason = fmt::format(
        "the levels give {:#x} for word {} of {} and the emulator {:#x}, and nothing could tell who is right", m.actual,
        m.offset / 4, subject.launches[0].arguments[m.argument].name, m.expected);
  }
  if (std::string lack = lack_of_proof(lab, result); !lack.empty()) {
    result.samples.clear();
    result.ruling = Ruling::Undecided;
    result.reason = std::move(lack);
    return {std::move(result), extreme && !subject.is_ptx()};
  }
  return {std::move(result)};
}

}  // namespace warpsmith
