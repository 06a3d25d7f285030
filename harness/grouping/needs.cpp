#include "harness/grouping/needs.hpp"

#include "generator/core/text.hpp"
#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMostStableTraits = 8;
/// The operation whose result is the first to go wrong.
std::string source_of(const Signature& signature) { return signature.triggers[0].first; }

Traits leftovers_in(const Evidence& bug) {
  Traits leftovers = bug.leftovers;
  // The optimizer unrolls. To ptxas that is only more code.
  if (!bug.signature.cures.contains({"loop"}) || bug.stage == Stage::BackEnd) leftovers.erase("unrolled-in-part");
  return leftovers;
}

/// Whether an instruction that both need has another part in each. It has a rule of its own for each operation that it
/// folds in, and others again take its result. A conversion only brings a value there.
bool plays_different_parts(const std::string& instruction, const Signature& a, const Signature& b) {
  auto feeders = [&](const Signature& signature) {
    Traits found;
    for (const Trigger& cure : signature.cures) {
      if (cure.second == instruction) found.insert(cure.first);
    }
    std::erase_if(found, [](const std::string& trait) { return about(trait).role == Role::Conversion; });
    if (found.empty() && signature.triggers[0].is_pair() && source_of(signature) == instruction)
      found.insert(instruction);
    return found;
  };
  const Traits one = feeders(a);
  const Traits other = feeders(b);
  return !one.empty() && !other.empty() && in_both(one, other).empty();
}

}  // namespace

bool diverges(const Signature& signature) {
  return std::ranges::any_of(signature.triggers,
                             [](const Trigger& trigger) { return about(trigger).role == Role::Divergence; });
}

bool splits_warp(const Evidence& bug) {
  return !is_compile_time(bug.failure.kind) && leftovers_in(bug).contains("varying-mask");
}

bool is_unstable(const Signature& signature) {
  return signature.traits.contains("loop") || signature.traits.size() > kMostStableTraits;
}

bool share_rare_cure(const Evidence& a, const Evidence& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  if (diverges(x) || diverges(y)) return false;
  if (!in_both(leftovers_in(a), leftovers_in(b)).empty()) return true;
  // Had the unstable kernel shown a stable bug, it would have been reduced to one.
  if (is_unstable(x) != is_unstable(y)) return false;
  return std::ranges::any_of(in_both(x.cures, y.cures), [&](const Trigger& cure) {
    if (!(about(cure).intrinsic || about(cure).spelling) || !about(cure).rare()) return false;
    return is_unstable(x) ? cure == x.anchor || cure == y.anchor : !plays_different_parts(cure.first, x, y);
  });
}

bool share_rare_pair(const Signature& a, const Signature& b) {
  return std::ranges::any_of(in_both(a.cures, b.cures),
                             [](const Trigger& cure) { return cure.is_pair() && about(cure).rare(); });
}

bool are_stable_and_share_pair(const Signature& a, const Signature& b) {
  return !is_unstable(a) && !is_unstable(b) && std::ranges::any_of(in_both(a.cures, b.cures), &Trigger::is_pair);
}

bool start_at_one_intrinsic(const Signature& a, const Signature& b) {
  const std::string source = source_of(a);
  // The plain operators take part in too many rules.
  return !is_unstable(a) && !is_unstable(b) && source == source_of(b) && about(source).intrinsic &&
         about(source).unusual() && a.cures.contains(source) && b.cures.contains(source);
}

bool cures(const Signature& one, const Signature& other) {
  // A cure further down does not explain a value that goes wrong at an intrinsic which the first bug does not even
  // have.
  const std::string source = source_of(other);
  if (other.triggers[0].is_pair() && about(source).intrinsic && !one.traits.contains(source)) return false;
  return std::ranges::any_of(one.triggers, [&](const Trigger& trigger) {
    return other.cures.contains(trigger) && (!about(trigger).common() || one.traits == other.traits);
  });
}

}  // namespace warpsmith
