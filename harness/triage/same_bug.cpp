#include "harness/triage/same_bug.hpp"

#include "generator/triggers/constructs.hpp"
#include "generator/triggers/rarity.hpp"
#include "harness/compilers/registry.hpp"

namespace warpsmith {
namespace {

/// The intrinsic whose result the first trigger starts from; empty if there is none.
std::string source_intrinsic(const Signature& signature) {
  const std::string source = split(signature.triggers[0], '>')[0];
  return is_flow(signature.triggers[0]) && is_intrinsic(source) ? source : "";
}

/// Whether what triggers one bug cures the other. A cure further down does not explain a value that goes wrong
/// at an intrinsic which the first bug does not even have.
bool explains(const Signature& one, const Signature& other) {
  if (const std::string source = source_intrinsic(other); !source.empty() && !one.traits.contains(source)) return false;
  return std::ranges::any_of(one.triggers, [&](const std::string& trigger) {
    return other.cures.contains(trigger) && (!is_common(trigger) || one.traits == other.traits);
  });
}

/// A compiler that misjudges an intrinsic's result goes wrong in whatever uses it. A bug in which the intrinsic
/// is the user, or fails by itself, is another one.
bool same_source(const Signature& a, const Signature& b) {
  return !source_intrinsic(a).empty() && source_intrinsic(a) == source_intrinsic(b);
}

/// NVVM narrows what it can, so a pair that was written in 64 bits may reach the same bug as one in 32.
bool same_pair_in_another_width(const Signature& a, const Signature& b) {
  const std::string& one = a.triggers[0];
  const std::string& other = b.triggers[0];
  return is_flow(one) && one != other && replace_all(one, "64", "") == replace_all(other, "64", "") &&
         std::max(percent_with(one), percent_with(other)) < kCommonPercent;
}

/// A construct that one of them could not hide says nothing against the other.
bool same_loop_pass(const Signature& a, const Signature& b) {
  auto comparable = [](const Signature& own, const Signature& other) {
    Traits found = loop_constructs(own);
    std::erase_if(found, [&](const std::string& cure) { return other.untried.contains(cure); });
    return found;
  };
  return !comparable(a, b).empty() && comparable(a, b) == comparable(b, a);
}

bool lies_in_back_end(const Bug& bug) {
  const Stage stage = bug.report.blame.stage;
  return bug.report.blame.done() ? stage == Stage::BackEnd || stage == Stage::Driver : !bug.signature.fails_unoptimized;
}

/// Two front ends have only the back end in common.
bool share_code(const Bug& a, const Bug& b) {
  return compiler_of(a.report).info().optimizer == compiler_of(b.report).info().optimizer ||
         (lies_in_back_end(a) && lies_in_back_end(b));
}

}  // namespace

// Hiding a loop's counter cures a bug of a loop pass. Almost any edit can hide such a bug, so ignore which operations
// did.
Traits loop_constructs(const Signature& signature) {
  Traits found;
  if (!signature.cures.contains("add>compare") || !signature.traits.contains("loop")) return found;
  std::ranges::copy_if(signature.cures, std::inserter(found, found.end()), [](const std::string& cure) {
    return is_construct(cure) && !has_role(cure, Construct::Role::Scaffolding) && cure != "loop";
  });
  return found;
}

// Threads that part and meet wrongly may hang, fault or go on with wrong values, as their data has it.
bool shows_as(Kind kind, Kind known, const std::string& trigger) {
  return kind == known ||
         (has_role(trigger, Construct::Role::Divergence) && !is_compile_time(kind) && !is_compile_time(known));
}

bool same_bug(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const Sample& one = a.report;
  const Sample& other = b.report;
  if (one.failure.kind == other.failure.kind && known_by_message(one.failure) && known_by_message(other.failure))
    return one.failure.detail == other.failure.detail;
  if (!share_code(a, b)) return false;
  if (one.failure.kind != other.failure.kind) {
    return x.fails_unoptimized == y.fails_unoptimized &&
           std::ranges::any_of(x.triggers, [&](const std::string& trigger) {
             return shows_as(one.failure.kind, other.failure.kind, trigger) &&
                    std::ranges::count(y.triggers, trigger) != 0;
           });
  }
  if (goes_by_message(one.failure.kind) && signal_in(one.failure.detail) != signal_in(other.failure.detail))
    return false;
  if (x.triggers.empty() || y.triggers.empty()) {
    return one.needs_unit == other.needs_unit && one.failure.level == other.failure.level && x.traits == y.traits &&
           (one.subject.program || one.needs_unit || one.subject.source == other.subject.source);
  }
  // Like triggers are weaker evidence than a cure. If only one of the bugs needs a loop, they lie in other passes.
  const bool alike =
      (same_source(x, y) || same_pair_in_another_width(x, y)) && x.cures.contains("loop") == y.cures.contains("loop");
  return x.fails_unoptimized == y.fails_unoptimized &&
         (explains(x, y) || explains(y, x) || alike || same_loop_pass(x, y));
}

void renew(Signature& signature, Signature fresh) {
  if (fresh.triggers.empty()) return;
  for (const std::string& trigger : signature.triggers) {
    if (std::ranges::count(fresh.triggers, trigger) == 0) fresh.triggers.push_back(trigger);
  }
  signature = std::move(fresh);
}

void widen(Signature& signature, const Signature& other) {
  if (signature.triggers.empty() || other.triggers.empty()) return;
  if (!explains(signature, other)) {
    if (!explains(other, signature)) {
      for (const std::string& trigger : other.triggers) {
        if (std::ranges::count(signature.triggers, trigger) == 0) signature.triggers.push_back(trigger);
      }
      return;
    }
    // Only the newcomer's trigger cures both, so the old one was incidental.
    signature.anchor = other.anchor;
    signature.triggers = other.triggers;
    signature.traits = other.traits;
  }
  // What does not cure every member must not draw in the next one: two bugs would be joined through a third program.
  std::erase_if(signature.cures, [&](const std::string& cure) {
    return !other.cures.contains(cure) && std::ranges::count(signature.triggers, cure) == 0;
  });
}

}  // namespace warpsmith
