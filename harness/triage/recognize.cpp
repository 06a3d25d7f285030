#include "harness/triage/recognize.hpp"

#include "harness/compilers/diagnosis.hpp"
#include "harness/grouping/proof.hpp"
#include "harness/languages/languages.hpp"
#include "harness/triage/confirm.hpp"
#include "harness/triage/evidence.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

/// Whether it proves anything if hiding the trigger cures a program of full size. Hiding what most programs have
/// changes too much. Taking an operation out may only cut a wrong value off from the output.
bool cure_is_proof(const Trigger& trigger, const Evidence& own, const Evidence& known) {
  if (known_by_message(own.failure) && !share_place(own, known)) return false;
  const TriggerFacts facts = about(trigger);
  return !facts.common() &&
         (own.failure.kind != Kind::WrongOutput || trigger.is_pair() || facts.role == Role::Divergence);
}

/// Those triggers of the bugs whose hiding cures the failure.
Triggers known_cures(const Lab& lab, const Case& subject, const Triggers& present, const Evidence& own,
                     std::span<const KnownBug> bugs, unsigned tries, Meter* meter) {
  Triggers suspects;
  for (const KnownBug& bug : bugs) {
    if (bug.failure().kind != own.failure.kind || (tries > 1 && bug.count == 0)) continue;
    for (const Evidence& known : bug.evidence) {
      for (const Trigger& trigger : known.signature.triggers) {
        if (present.contains(trigger) && cure_is_proof(trigger, own, known)) suspects.insert(trigger);
      }
    }
  }
  std::vector<Trigger> tried;
  std::vector<Case> cases;
  for (const Trigger& trigger : suspects) {
    if (const ProgramPtr variant = subject.program()->hide(trigger).value_or(nullptr)) {
      tried.push_back(trigger);
      cases.push_back(make_case(variant));
    }
  }
  const std::vector<bool> gone = cured(lab, cases, own.failure, tries, meter);
  Triggers cures;
  for (size_t i = 0; i < tried.size(); ++i) {
    if (gone[i]) cures.insert(tried[i]);
  }
  return cures;
}

/// Adds the stage, the versions and the explanation.
void locate_roughly(const Lab& lab, const Case& subject, const OtherToolkits& others, unsigned tries, Meter* meter,
                    Evidence& own) {
  const Trial trial = quick_trial(own.failure, meter);
  const Level& level = lab.compiler().level(own.failure.level);
  own.signature.fails_unoptimized = fails_with_plain_back_end(lab, subject, own.failure, tries, meter);
  for (const Toolkit& toolkit : others.toolkits) {
    own.toolkits.push_back({toolkit.version, toolkit.version == lab.toolkit().version
                                                 ? Cell::failing(own.failure.kind)
                                                 : try_cell(lab.with_toolkit(toolkit), subject, level, trial, tries)});
  }
  if (own.failure.kind != Kind::WrongOutput) return;
  const Outcome outcome = lab.run(subject, level, trial);
  const MeteredCore core(lab.cores(), Queue::Triage, meter);
  own.explanations = explanations_of(subject, outcome.outputs);
}

std::optional<size_t> first_with_cause_of(const Evidence& own, std::span<const KnownBug> bugs) {
  const auto found = std::ranges::find_if(bugs, [&](const KnownBug& bug) {
    return std::ranges::any_of(bug.evidence, [&](const Evidence& known) { return same_cause(own, known); });
  });
  return found != bugs.end() ? std::optional<size_t>(found - bugs.begin()) : std::nullopt;
}

}  // namespace

std::string where_it_hangs(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter) {
  const Level* level = lab.compiler().find_level(failure.level);
  if (failure.kind != Kind::CompilerHang || level == nullptr) return "";
  const Outcome outcome = lab.run(subject, *level, quick_trial(failure, meter));
  return outcome.failed_as(Kind::CompilerHang) ? place_in(outcome.log) : "";
}

KnownBug known_bug(const Bug& bug) { return {evidence_of_report(bug), bug.tally.count, bug.is_settled()}; }

std::optional<size_t> recognize(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, const OtherToolkits& others, Meter* meter,
                                unsigned tries) {
  Sample sample;
  sample.failure = failure;
  sample.subject = subject;
  sample.setup = lab.setup();
  Evidence own = evidence_of(sample);
  own.reduced = false;
  own.signature.add_message(where_it_hangs(lab, subject, failure, meter));
  const bool has_place = known_by_message(failure) || !own.signature.messages.empty();
  if (const auto same = has_place ? first_with_cause_of(own, bugs) : std::nullopt) return same;
  if (subject.program() == nullptr || !own.signature.messages.empty()) return std::nullopt;

  const Triggers present = subject.program()->triggers();
  for (const Trigger& trigger : present) own.signature.traits.insert({trigger.first, trigger.second});
  own.signature.cures = known_cures(lab, subject, present, own, bugs, tries, meter);
  if (own.signature.cures.empty()) return std::nullopt;
  // They are all that is known to cure it, so they stand in for a trigger of its own.
  own.signature.triggers.assign(own.signature.cures.begin(), own.signature.cures.end());
  if (!has_place) locate_roughly(lab, subject, others, tries, meter, own);
  return first_with_cause_of(own, bugs);
}

}  // namespace warpsmith
