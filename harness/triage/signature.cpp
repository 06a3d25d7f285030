#include "harness/triage/signature.hpp"

#include "harness/compilers/diagnosis.hpp"
#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMaxTriggersTried = 48;

/// Whether the buffer with the wrong word is to hold something else in the variant.
bool changes_wrong_buffer(const Sample& sample, const Case& variant) {
  if (!sample.mismatch || sample.needs_unit) return true;
  const size_t launch = sample.mismatch->launch;
  const std::vector<std::string>& buffers = sample.subject.expected.at(launch).buffers;
  // Arguments that are no longer used have gone, so it may have moved.
  return std::ranges::count(variant.expected.at(launch).buffers, buffers.at(sample.mismatch->argument)) == 0;
}

/// How little a cure says about the cause. Hiding a pair keeps the program's meaning, so a rare pair says much.
int weakness(const Trigger& cure) {
  const TriggerFacts facts = about(cure);
  if (cure.is_pair()) return facts.common() ? 3 : 1;
  if (facts.role == Role::Divergence) return 0;
  if (facts.role == Role::Scaffolding) return 3;
  return facts.common() ? 4 : 2;
}

/// The trigger is the most specific cure, and the anchor its rarest trait. Among equals, one that was tried comes
/// before one that is `presumed`, since only the first can be hidden in other programs.
/// `bystanders` are passed over: rare instructions that do not reach the wrong value, where another one does.
void choose_trigger(Signature& signature, const Triggers& presumed, const Traits& bystanders) {
  std::optional<std::tuple<int, u32, u32, bool>> best;
  for (const Trigger& cure : signature.cures) {
    for (const std::string& trait : {cure.first, cure.second}) {
      // One side of a pair may be no operation, such as a guard.
      if (!signature.traits.contains(trait) || bystanders.contains(trait)) continue;
      const std::tuple rank(weakness(cure), about(trait).percent, about(cure).percent, presumed.contains(cure));
      if (best && *best <= rank) continue;
      best = rank;
      signature.anchor = trait;
      signature.triggers = {cure};
    }
  }
}

}  // namespace

std::vector<bool> cured(const Lab& lab, std::span<const Case> cases, const Failure& failure, unsigned tries,
                        Meter* meter) {
  // Alone, as the failure was confirmed: other kernels in the unit could hide it too.
  std::vector<bool> result;
  for (Answer answer : try_cases(lab, cases, failure, quick_trial(failure, meter),
                                 {.tries = tries, .alone = lab.compiler().info().kernels_interact}))
    result.push_back(answer == Answer::Passes);
  return result;
}

bool fails_with_plain_back_end(const Lab& lab, const Case& subject, const Failure& failure, unsigned tries,
                               Meter* meter) {
  const Level level = lab.compiler().with_plain_back_end(lab.compiler().main_level());
  for (; tries > 0; --tries) {
    if (shows(failure, subject, lab.run(subject, level, quick_trial(failure, meter)))) return true;
  }
  return false;
}

Signature signature_of(const Lab& lab, const Sample& sample, Meter* meter, const FailingUnit* unit) {
  Signature signature;
  if (sample.failure.kind == Kind::CompilerHang) signature.add_message(place_in(sample.log));
  const Case& focus = unit != nullptr ? unit->cases[unit->focus] : sample.subject;
  if (!focus.program()) return signature;
  const AnyProgram& core = *focus.program();
  std::vector<Trigger> triggers;
  for (const Trigger& trigger : core.triggers()) {
    if (!trigger.is_pair()) signature.traits.insert(trigger.first);
    triggers.push_back(trigger);
  }
  signature.fails_unoptimized =
      fails_with_plain_back_end(lab, sample.subject, sample.failure, sample.tries_needed(), meter);
  std::ranges::stable_sort(triggers, {}, [](const Trigger& t) { return std::pair(about(t).percent, t.is_pair()); });

  const size_t most = core.statements() > kLargeKernel ? kMostVariantsOfLarge : kMaxTriggersTried;
  std::vector<Trigger> tried;
  std::vector<Case> cases;
  for (const Trigger& trigger : triggers) {
    const std::optional<ProgramPtr> variant = cases.size() == most ? std::nullopt : core.hide(trigger);
    if (!variant) continue;
    if (*variant) {
      tried.push_back(trigger);
      cases.push_back(unit != nullptr ? unit->with(unit->focus, make_case(*variant)) : make_case(*variant));
    } else if (!about(trigger).common() && !trigger.is_pair()) {
      // The program is not valid without it. But reduction has tried other ways around it, and kept it.
      signature.cures.insert(trigger);
    }
  }
  const Triggers presumed = signature.cures;
  const std::vector<bool> gone = cured(lab, cases, sample.failure, sample.tries_needed(), meter);
  Traits bystanders;
  bool has_suspect = false;
  for (size_t i = 0; i < tried.size(); ++i) {
    if (!gone[i]) continue;
    signature.cures.insert(tried[i]);
    if (!about(tried[i]).intrinsic || !about(tried[i]).rare()) continue;
    if (changes_wrong_buffer(sample, cases[i])) {
      has_suspect = true;
    } else {
      bystanders.insert(tried[i].first);
    }
  }
  choose_trigger(signature, presumed, has_suspect ? bystanders : Traits{});
  return signature;
}

}  // namespace warpsmith
