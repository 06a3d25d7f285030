#include "harness/triage/signature.hpp"

#include "generator/triggers/constructs.hpp"
#include "generator/triggers/rarity.hpp"
#include "harness/compilers/diagnosis.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMaxTriggersTried = 48;

/// How little a cure says about the cause. Hiding a pair keeps the program's meaning, so a rare pair says much.
int weakness(const std::string& cure) {
  const bool common = is_common(cure);
  if (is_flow(cure)) return common ? 3 : 1;
  if (has_role(cure, Construct::Role::Divergence)) return 0;
  if (has_role(cure, Construct::Role::Scaffolding)) return 3;
  return common ? 4 : 2;
}

/// Whether the buffer with the wrong word is to hold something else in the variant.
bool changes_wrong_buffer(const Sample& sample, const Case& variant) {
  if (!sample.mismatch || sample.needs_unit) return true;
  const size_t launch = sample.mismatch->launch;
  const std::vector<std::string>& buffers = sample.subject.expected.at(launch).buffers;
  // Arguments that are no longer used have gone, so it may have moved.
  return std::ranges::count(variant.expected.at(launch).buffers, buffers.at(sample.mismatch->argument)) == 0;
}

bool fails_with_plain_back_end(const Lab& lab, const Sample& sample, Meter* meter) {
  const Level level = lab.compiler().with_plain_back_end(lab.compiler().main_level());
  for (unsigned tries = sample.tries_needed(); tries > 0; --tries) {
    if (shows(sample.failure, sample.subject, lab.run(sample.subject, level, quick_trial(sample.failure, meter))))
      return true;
  }
  return false;
}

}  // namespace

void choose_trigger(Signature& signature, const Traits& presumed, const Traits& bystanders) {
  std::optional<std::tuple<int, u32, u32, bool>> best;
  for (const std::string& cure : signature.cures) {
    for (const std::string& trait : split(cure, '>')) {
      if (bystanders.contains(trait)) continue;
      const std::tuple rank(weakness(cure), percent_with(trait), percent_with(cure), presumed.contains(cure));
      if (best && *best <= rank) continue;
      best = rank;
      signature.anchor = trait;
      signature.triggers = {cure};
    }
  }
}

std::vector<bool> cured(const Lab& lab, std::span<const Case> cases, const Failure& failure, unsigned tries,
                        Meter* meter) {
  // Alone, as the failure was confirmed: other kernels in the unit could hide it too.
  std::vector<bool> result;
  for (Answer answer : try_cases(lab, cases, failure, quick_trial(failure, meter), {.tries = tries, .alone = true}))
    result.push_back(answer == Answer::Passes);
  return result;
}

Signature signature_of(const Lab& lab, const Sample& sample, Meter* meter, const FailingUnit* unit) {
  Signature signature;
  if (sample.failure.kind == Kind::CompilerHang) signature.add_message(place_in(sample.log));
  const Case& focus = unit != nullptr ? unit->cases[unit->focus] : sample.subject;
  if (!focus.program) return signature;
  const Program& core = *focus.program;
  signature.traits = traits_of(core);
  signature.fails_unoptimized = fails_with_plain_back_end(lab, sample, meter);

  std::vector<std::string> triggers(signature.traits.begin(), signature.traits.end());
  std::ranges::copy(flows_of(core), std::back_inserter(triggers));
  std::ranges::stable_sort(triggers, {}, percent_with);
  std::vector<std::string> tried;
  std::vector<Case> cases;
  for (const std::string& trigger : triggers) {
    Program changed = core;
    if (cases.size() == kMaxTriggersTried || !hide(changed, trigger)) continue;
    if (auto variant = try_case(std::move(changed))) {
      tried.push_back(trigger);
      cases.push_back(unit != nullptr ? unit->with(unit->focus, std::move(*variant)) : std::move(*variant));
    } else if (!is_common(trigger) && !is_flow(trigger)) {
      // The program is not valid without it. But reduction has tried other ways around it, and kept it.
      signature.cures.insert(trigger);
    }
  }
  const Traits presumed = signature.cures;
  const std::vector<bool> gone = cured(lab, cases, sample.failure, sample.tries_needed(), meter);
  Traits bystanders;
  bool has_suspect = false;
  for (size_t i = 0; i < tried.size(); ++i) {
    if (!gone[i]) continue;
    signature.cures.insert(tried[i]);
    if (!is_intrinsic(tried[i]) || !is_rare(tried[i])) continue;
    if (changes_wrong_buffer(sample, cases[i])) {
      has_suspect = true;
    } else {
      bystanders.insert(tried[i]);
    }
  }
  choose_trigger(signature, presumed, has_suspect ? bystanders : Traits{});
  return signature;
}

}  // namespace warpsmith
