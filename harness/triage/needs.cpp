#include "harness/triage/needs.hpp"

#include "generator/program/spelling.hpp"
#include "generator/program/walk.hpp"
#include "generator/triggers/constructs.hpp"
#include "generator/triggers/rarity.hpp"
#include "generator/triggers/remnants.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMostSteadyTraits = 8;
/// A kernel with more was not reduced to the end, so it need not need what it has.
constexpr size_t kMostReducedStatements = 24;

/// The operation whose result is the first to go wrong.
std::string source_of(const Signature& signature) { return split(signature.triggers[0], '>')[0]; }

Traits remnants_in(const Bug& bug) {
  const auto& program = bug.report.subject.program;
  if (!program || count_statements(*program) > kMostReducedStatements) return {};
  Traits remnants = remnants_of(*program);
  // The optimizer unrolls. To ptxas that is only more code.
  if (!bug.signature.cures.contains("loop") || bug.report.blame.stage == Stage::BackEnd)
    remnants.erase(kUnrolledInPart);
  return remnants;
}

/// Whether an instruction that both need has another part in each. It has a rule of its own for each operation that it
/// folds in, and others again take its result. A conversion only brings a value there.
bool plays_different_parts(const std::string& instruction, const Signature& a, const Signature& b) {
  auto feeders = [&](const Signature& signature) {
    Traits found;
    for (const std::string& cure : signature.cures) {
      if (cure.ends_with(">" + instruction)) found.insert(split(cure, '>')[0]);
    }
    std::erase_if(found, [](const std::string& trait) { return has_role(trait, Construct::Role::Conversion); });
    if (found.empty() && signature.triggers[0].starts_with(instruction + ">")) found.insert(instruction);
    return found;
  };
  const Traits one = feeders(a);
  const Traits other = feeders(b);
  return !one.empty() && !other.empty() && in_both(one, other).empty();
}

}  // namespace

bool diverges(const Signature& signature) {
  return std::ranges::any_of(signature.triggers,
                             [](const std::string& trigger) { return has_role(trigger, Construct::Role::Divergence); });
}

bool splits_warp(const Bug& bug) {
  return !is_compile_time(bug.report.failure.kind) && remnants_in(bug).contains(kVaryingMask);
}

bool is_fragile(const Signature& signature) {
  return signature.traits.contains("loop") || signature.traits.size() > kMostSteadyTraits;
}

bool share_rare_need(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  if (diverges(x) || diverges(y)) return false;
  if (!in_both(remnants_in(a), remnants_in(b)).empty()) return true;
  // Had the fragile kernel shown a steady bug, it would have been reduced to one.
  if (is_fragile(x) != is_fragile(y)) return false;
  return std::ranges::any_of(in_both(x.cures, y.cures), [&](const std::string& cure) {
    if (!(is_intrinsic(cure) || find_spelling(cure) != nullptr) || !is_rare(cure)) return false;
    return is_fragile(x) ? cure == x.anchor || cure == y.anchor : !plays_different_parts(cure, x, y);
  });
}

bool share_rare_pair(const Signature& a, const Signature& b) {
  return std::ranges::any_of(in_both(a.cures, b.cures),
                             [](const std::string& cure) { return is_flow(cure) && is_rare(cure); });
}

bool are_steady_and_share_pair(const Signature& a, const Signature& b) {
  return !is_fragile(a) && !is_fragile(b) && std::ranges::any_of(in_both(a.cures, b.cures), is_flow);
}

bool start_at_one_intrinsic(const Signature& a, const Signature& b) {
  const std::string source = source_of(a);
  // The plain operators take part in too many rules.
  return !is_fragile(a) && !is_fragile(b) && source == source_of(b) && is_intrinsic(source) && is_unusual(source) &&
         a.cures.contains(source) && b.cures.contains(source);
}

bool cures(const Signature& one, const Signature& other) {
  // A cure further down does not explain a value that goes wrong at an intrinsic which the first bug does not even
  // have.
  const std::string source = source_of(other);
  if (is_flow(other.triggers[0]) && is_intrinsic(source) && !one.traits.contains(source)) return false;
  return std::ranges::any_of(one.triggers, [&](const std::string& trigger) {
    return other.cures.contains(trigger) && (!is_common(trigger) || one.traits == other.traits);
  });
}

}  // namespace warpsmith
