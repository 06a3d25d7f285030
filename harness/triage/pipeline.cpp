#include "harness/triage/pipeline.hpp"

#include <bit>

#include "generator/program/text.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kSecondChances = 4;

/// A recognized repeat is still reduced now and then, in case another bug hides behind the same trigger.
bool due_for_reduction(u64 count, Kind kind) {
  return count >= (ends_executor(kind) ? 16 : 4) && std::has_single_bit(count) && std::countr_zero(count) % 2 == 0;
}

std::vector<Case> parse_cases(std::span<const std::string> texts) {
  std::vector<Case> cases;
  for (const std::string& text : texts) {
    auto made = try_case(parse_program(text));
    if (!made) throw MalformedProgram("the reference refuses it");
    cases.push_back(std::move(*made));
  }
  return cases;
}

Triaged isolate(const Lab& lab, const RawFailure& raw, const Case& subject, Meter& meter) {
  const Failure& failure = raw.failure;
  // A compile that is only slow is not worth reducing.
  if (failure.kind == Kind::CompilerHang && !confirm(lab, subject, failure, &meter)) return Dismissed{};
  std::optional<Sample> sample = reduce_failure(lab, subject, failure, {.meter = &meter});
  if (!sample) return Dismissed{};
  if (sample->flaky()) {
    if (auto again =
            reduce_failure(lab, sample->subject, sample->failure, {.tries = sample->tries_needed(), .meter = &meter})) {
      again->original[kOriginalFile] = raw.unit[raw.focus];
      again->reduction.from_statements = std::max(again->reduction.from_statements, sample->reduction.from_statements);
      sample = std::move(again);
    }
  }
  return make_bug(*sample, signature_of(lab, *sample, &meter));
}

Triaged isolate_in_unit(const Lab& lab, const RawFailure& raw, Meter& meter) {
  if (raw.unit.size() == 1 || raw.failure.kind == Kind::CompilerHang) return Dismissed{};
  const auto unit = reduce_unit(lab, {parse_cases(raw.unit), raw.focus}, raw.failure, {.meter = &meter});
  if (!unit) return Dismissed{};
  // Once it is small, it may no longer need the others.
  const Case& focus = unit->cases[unit->focus];
  if (which_fail(lab, {&focus, 1}, raw.failure, quick_trial(raw.failure, &meter))[0]) {
    if (Triaged alone = isolate(lab, raw, focus, meter); std::holds_alternative<Bug>(alone)) return alone;
  }
  std::optional<Sample> sample = confirm(lab, unit->whole(), raw.failure, &meter);
  if (!sample) return Dismissed{};
  sample->needs_unit = true;
  return make_bug(*sample, signature_of(lab, *sample, &meter, &*unit));
}

Triaged find_bug(const Lab& lab, const RawFailure& raw, std::span<const KnownBug> known, const OtherToolkits& others,
                 Meter& meter) {
  const Failure& failure = raw.failure;
  const std::vector<Case> subject = parse_cases({&raw.unit.at(raw.focus), 1});
  // A crash is known by its message. Anything else must first show alone.
  const bool by_message = known_by_message(failure);
  if (const auto repeat = by_message ? recognize(lab, subject[0], failure, known, others, &meter) : std::nullopt)
    return Repeat{*repeat};
  const Trial trial = quick_trial(failure, &meter);
  if (which_fail(lab, subject, failure, trial)[0]) {
    const auto repeat = recognize(lab, subject[0], failure, known, others, &meter);
    if (repeat && !due_for_reduction(known[*repeat].count, failure.kind)) return Repeat{*repeat};
    return isolate(lab, raw, subject[0], meter);
  }
  const Answer answer = try_cases(lab, subject, failure, trial, {.tries = kSecondChances, .first_only = true})[0];
  if (answer == Answer::Unknown) return Postponed{};
  return answer == Answer::Fails ? isolate(lab, raw, subject[0], meter) : isolate_in_unit(lab, raw, meter);
}

}  // namespace

Triaged triage(const Lab& lab, const RawFailure& raw, std::span<const KnownBug> known, const OtherToolkits& others,
               Meter& meter) {
  Triaged found = find_bug(lab, raw, known, others, meter);
  if (Bug* bug = std::get_if<Bug>(&found)) bug->report.blame = blame(lab, bug->report, others, &meter);
  return found;
}

}  // namespace warpsmith
