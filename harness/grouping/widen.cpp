#include "harness/grouping/widen.hpp"

#include "harness/grouping/needs.hpp"
#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

/// How little a cure says about the cause. Hiding a pair keeps the program's meaning, so a rare pair says much.
int weakness(const Trigger& cure) {
  const bool common = about(cure).common();
  if (cure.is_pair()) return common ? 3 : 1;
  if (about(cure).role == Role::Divergence) return 0;
  if (about(cure).role == Role::Scaffolding) return 3;
  return common ? 4 : 2;
}

void add_triggers(Signature& to, const Signature& from) {
  for (const Trigger& trigger : from.triggers) {
    if (std::ranges::count(to.triggers, trigger) == 0) to.triggers.push_back(trigger);
  }
}

void add_messages(Signature& to, const Signature& from) {
  for (const std::string& message : from.messages) to.add_message(message);
}

/// For a newcomer that the bug's trigger does not cure. Returns whether the bug now has one that cures both.
bool find_trigger_of_both(Signature& signature, const Signature& other) {
  if (cures(other, signature)) {
    // The old one was incidental.
    signature.anchor = other.anchor;
    signature.triggers = other.triggers;
    signature.traits = other.traits;
    return true;
  }
  if (!is_unstable(other)) {
    add_triggers(signature, other);
    return false;
  }
  // An unstable kernel's own trigger is mostly chance, and steering would hide it for nothing.
  Signature shared;
  shared.cures = in_both(signature.cures, other.cures);
  choose_trigger(shared);
  if (shared.triggers.empty() || !about(shared.triggers[0]).rare()) return false;
  signature.anchor = shared.anchor;
  signature.triggers = shared.triggers;
  return true;
}

}  // namespace

void choose_trigger(Signature& signature, const Triggers& presumed, const Traits& bystanders) {
  std::optional<std::tuple<int, u32, u32, bool>> best;
  for (const Trigger& cure : signature.cures) {
    for (const std::string& trait : {cure.first, cure.second}) {
      if (trait.empty() || (cure.is_pair() && trait.starts_with("ptx-")) || bystanders.contains(trait)) continue;
      const std::tuple rank(weakness(cure), about(trait).percent, about(cure).percent, presumed.contains(cure));
      if (best && *best <= rank) continue;
      best = rank;
      signature.anchor = trait;
      signature.triggers = {cure};
    }
  }
}

void renew(Signature& signature, Signature fresh) {
  if (fresh.triggers.empty()) return;
  add_triggers(fresh, signature);
  add_messages(fresh, signature);
  signature = std::move(fresh);
}

void widen(Bug& bug, const Bug& newcomer) {
  Signature& signature = bug.signature;
  const Signature& other = newcomer.signature;
  if (const Failure& failure = newcomer.report.failure;
      known_by_message(failure) && failure.detail != bug.report.failure.detail)
    signature.add_message(failure.detail);
  add_messages(signature, other);
  if (signature.triggers.empty() || other.triggers.empty()) return;
  if (!cures(signature, other) && !find_trigger_of_both(signature, other)) return;
  // What does not cure every member must not draw in the next one: two bugs would be joined through a third program.
  std::erase_if(signature.cures, [&](const Trigger& cure) {
    return !other.cures.contains(cure) && std::ranges::count(signature.triggers, cure) == 0;
  });
}

}  // namespace warpsmith
