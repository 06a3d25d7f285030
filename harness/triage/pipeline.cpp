#include "harness/triage/pipeline.hpp"

#include <bit>

#include "harness/languages/languages.hpp"
#include "harness/triage/in_ptx.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kSecondChances = 4;
constexpr unsigned kTriesForFlaky = 12;
constexpr double kPatience = 30;

/// A recognized repeat is still reduced now and then, in case another bug hides behind the same trigger. The place of
/// a hang leaves no such doubt, nor does the message of a crash.
bool due_for_reduction(const KnownBug& bug) {
  if (known_by_message(bug.failure()) || !bug.evidence[0].signature.messages.empty()) return false;
  return bug.count >= (ends_executor(bug.failure().kind) || bug.settled ? 16 : 4) && std::has_single_bit(bug.count) &&
         std::countr_zero(bug.count) % 2 == 0;
}

std::vector<Case> parse_cases(std::span<const std::string> texts) {
  std::vector<Case> cases;
  for (const std::string& text : texts) cases.push_back(make_case(parse_any_program(text)));
  return cases;
}

class Pipeline {
 public:
  Pipeline(const Lab& lab, const RawFailure& raw, const MatchDraft& match, const OtherToolkits& others, Meter& meter)
      : lab_(lab), raw_(raw), failure_(raw.failure), match_(match), others_(others), meter_(&meter) {}

  [[nodiscard]] Triaged run(std::span<const KnownBug> known) const {
    const std::vector<Case> subject = parse_cases({&raw_.unit.at(raw_.focus), 1});
    auto recognized = [&](unsigned tries) {
      return recognize(lab_, subject[0], failure_, known, others_, meter_, tries);
    };
    const Trial trial = quick_trial(failure_, meter_);
    auto count_or_isolate = [&](std::optional<size_t> repeat) {
      return repeat && !due_for_reduction(known[*repeat]) ? Repeat{*repeat} : isolate(subject[0]);
    };
    if (which_fail(lab_, subject, failure_, trial)[0]) return count_or_isolate(recognized(1));
    const Answer answer = try_cases(lab_, subject, failure_, trial, {.tries = kSecondChances, .first_only = true})[0];
    if (answer == Answer::Unknown) return Postponed{};
    if (answer != Answer::Fails) return isolate_in_unit();
    return count_or_isolate(recognized(kTriesForFlaky));
  }

 private:
  /// With all that grouping needs.
  [[nodiscard]] Bug describe(Sample sample, const FailingUnit* unit = nullptr) const {
    sample.signature = signature_of(lab_, sample, meter_, unit);
    sample.blame = locate(lab_, sample, others_, meter_);
    return make_bug(std::move(sample));
  }

  [[nodiscard]] Bug with_advice(Bug bug) const {
    advise(lab_, bug.report, others_, meter_, bug.report.blame);
    add_ptx_form(lab_, bug.report, meter_);
    return bug;
  }

  [[nodiscard]] Triaged isolate(const Case& subject) const {
    // A compile that is only slow is not worth reducing.
    if (failure_.kind == Kind::CompilerHang && !confirm(lab_, subject, failure_, meter_)) return Dismissed{};
    // Each try of a hang takes as long.
    FailureReducer reducer(lab_, subject, failure_,
                           {.meter = meter_, .patience = failure_.kind == Kind::CompilerHang ? INFINITY : kPatience});
    std::optional<Bug> draft;
    if (const auto rough = failure_.kind == Kind::WrongOutput ? reducer.draft() : std::nullopt;
        rough && !rough->flaky()) {
      if (const std::optional<size_t> repeat = match_(draft.emplace(describe(*rough)))) return Repeat{*repeat};
    }
    std::optional<Sample> sample = reducer.finish();
    if (!sample) return Dismissed{};
    if (sample->flaky()) return with_advice(describe(reduce_again(std::move(*sample))));
    if (!draft || draft->report.subject.source != sample->subject.source ||
        draft->report.failure.level != sample->failure.level)
      return with_advice(describe(*sample));
    sample->blame = std::move(draft->report.blame);
    sample->signature = std::move(draft->signature);
    return with_advice(make_bug(std::move(*sample)));
  }

  /// With the tries that a flaky failure needs.
  [[nodiscard]] Sample reduce_again(Sample sample) const {
    auto again = reduce_failure(lab_, sample.subject, sample.failure,
                                {.tries = sample.tries_needed(), .meter = meter_, .patience = kPatience});
    if (!again) return sample;
    again->original[kOriginalFile] = raw_.unit[raw_.focus];
    again->reduction.from_statements = std::max(again->reduction.from_statements, sample.reduction.from_statements);
    return std::move(*again);
  }

  [[nodiscard]] Triaged isolate_in_unit() const {
    if (raw_.unit.size() == 1 || failure_.kind == Kind::CompilerHang) return Dismissed{};
    const auto unit = reduce_unit(lab_, {parse_cases(raw_.unit), raw_.focus}, failure_, {.meter = meter_});
    if (!unit) return Dismissed{};
    // Once it is small, it may no longer need the others.
    const Case& focus = unit->cases[unit->focus];
    if (which_fail(lab_, {&focus, 1}, failure_, quick_trial(failure_, meter_))[0]) {
      if (Triaged alone = isolate(focus); !std::holds_alternative<Dismissed>(alone)) return alone;
    }
    std::optional<Sample> sample = confirm(lab_, unit->whole(), failure_, meter_);
    if (!sample) return Dismissed{};
    sample->needs_unit = true;
    return with_advice(describe(*sample, &*unit));
  }

  const Lab& lab_;
  const RawFailure& raw_;
  const Failure& failure_;
  const MatchDraft& match_;
  const OtherToolkits& others_;
  Meter* meter_;
};

}  // namespace

Triaged triage(const Lab& lab, const RawFailure& raw, std::span<const KnownBug> known, const MatchDraft& match,
               const OtherToolkits& others, Meter& meter) {
  Triaged verdict = Pipeline(lab, raw, match, others, meter).run(known);
  if (!std::holds_alternative<Dismissed>(verdict) || raw.failure.kind == Kind::CompilerHang) return verdict;

  // Only a program that passes may be dismissed. The machine may have spoiled the tries, or it may fail in another way.
  const Case subject = make_case(parse_any_program(raw.unit[raw.focus]));
  const Outcome outcome =
      lab.run(subject, lab.compiler().level(raw.failure.level),
              {.queue = Queue::Hazard, .run = {.enabled = !is_compile_time(raw.failure.kind)}, .meter = &meter});
  const Verdict last = judge(subject.expected, {&outcome, 1});
  if (last.incomplete || shows(raw.failure, subject, outcome)) return Postponed{};
  if (!last.kind) return verdict;
  const RawFailure other{.failure = {*last.kind, raw.failure.level, last.detail}, .unit = {raw.unit[raw.focus]}};
  return Pipeline(lab, other, match, others, meter).run(known);
}

}  // namespace warpsmith
