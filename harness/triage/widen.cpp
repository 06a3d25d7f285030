#include "harness/triage/widen.hpp"

#include "generator/triggers/rarity.hpp"
#include "harness/triage/needs.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

void add_triggers(Signature& to, const Signature& from) {
  for (const std::string& trigger : from.triggers) {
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
  if (!is_fragile(other)) {
    add_triggers(signature, other);
    return false;
  }
  // A fragile kernel's own trigger is mostly chance, and steering would hide it for nothing.
  Signature shared;
  shared.cures = in_both(signature.cures, other.cures);
  choose_trigger(shared);
  if (shared.triggers.empty() || !is_rare(shared.triggers[0])) return false;
  signature.anchor = shared.anchor;
  signature.triggers = shared.triggers;
  return true;
}

}  // namespace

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
  std::erase_if(signature.cures, [&](const std::string& cure) {
    return !other.cures.contains(cure) && std::ranges::count(signature.triggers, cure) == 0;
  });
}

}  // namespace warpsmith
