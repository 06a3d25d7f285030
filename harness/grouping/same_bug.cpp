#include "harness/grouping/same_bug.hpp"

#include "harness/grouping/extent.hpp"
#include "harness/grouping/needs.hpp"
#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

bool has_message(const Evidence& bug, const std::string& message) {
  return bug.failure.detail == message || bug.signature.has_message(message);
}

/// Whether blame has seen one of them crash just as the other does, with the other's toolkit.
bool crashes_as(const Evidence& bug, const Evidence& other) {
  const Row same{other.setup.toolkit, Cell::failing(other.failure.kind, other.failure.detail)};
  return std::ranges::count(bug.toolkits, same) != 0;
}

bool lies_in_back_end(const Evidence& bug) {
  const Stage stage = bug.stage;
  return bug.stage != Stage::Unknown ? stage == Stage::BackEnd || stage == Stage::Driver
                                     : !bug.signature.fails_unoptimized;
}

/// Two front ends have only the back end in common.
bool share_code(const Evidence& a, const Evidence& b) {
  return a.optimizer == b.optimizer || (lies_in_back_end(a) && lies_in_back_end(b));
}

/// Whether threads part and meet wrongly in both. Which levels and versions then show it is chance.
bool diverge_alike(const Evidence& a, const Evidence& b) {
  if (!diverges(a.signature) && !diverges(b.signature)) return splits_warp(a) && splits_warp(b);
  return std::ranges::any_of(a.signature.triggers, [&](const Trigger& trigger) {
    return about(trigger).role == Role::Divergence && std::ranges::count(b.signature.triggers, trigger) != 0;
  });
}

bool regress_together(const Evidence& one, const Evidence& other) {
  return !one.regressed_in.empty() && one.regressed_in == other.regressed_in;
}

/// A cure in one direction may be chance, and taking an operation out hides every bug that has to do with it.
bool cures_firmly(const Signature& by, const Signature& of) {
  const bool specific = by.triggers[0].is_pair() || diverges(by);
  const bool by_chance = of.cures.contains({"loop"}) || diverges(of);
  return cures(by, of) && ((specific && !by_chance) || cures(of, by));
}

/// ptxas has many small rules that go wrong alike, so there the best explanation of one only has to fit the other.
bool explanations_conflict(const Evidence& a, const Evidence& b) {
  auto fits = [](const Evidence& one, const Evidence& other) {
    const std::string_view name = firm_name(one.explanations);
    return name.empty() || name == firm_name(other.explanations) ||
           (lies_in_back_end(other) && std::ranges::count(other.explanations, name, &Explanation::name) != 0);
  };
  return !fits(a, b) && !fits(b, a);
}

/// An optimizer brings many spellings to one form before it goes wrong, so their cures may have nothing in common.
bool optimizer_misreads_alike(const Evidence& a, const Evidence& b) {
  auto names = [](const Evidence& s) {
    const std::string name(firm_name(s.explanations));
    return name.empty() ? s.partial_explanations : std::set{name};
  };
  const std::set<std::string> others = names(b);
  return !lies_in_back_end(a) &&
         std::ranges::any_of(names(a), [&](const std::string& name) { return others.contains(name); });
}

/// What says less than a rare need. For two bugs of one kind that have triggers, and show in the same places.
bool fail_for_one_reason(const Evidence& a, const Evidence& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const std::string_view one = firm_name(a.explanations);
  if (have_one_history(a, b) && start_at_one_intrinsic(x, y)) return true;
  if (one != firm_name(b.explanations)) {
    // An optimizer's bugs have many cures, so there a pair must be a rare one.
    const Trigger& trigger = x.triggers[0];
    const bool specific = trigger.is_pair() ? (lies_in_back_end(a) ? !about(trigger).common() : about(trigger).rare())
                                            : about(trigger).unusual() && about(trigger).role != Role::Scaffolding;
    return specific && cures(x, y) && cures(y, x);
  }
  // Threads that part and meet wrongly skip or repeat whatever code lies there, so what it has and gives is chance.
  if (lies_in_back_end(a) && !diverges(x) && !diverges(y)) {
    if (!one.empty() && (!in_both(x.cures, y.cures).empty() || regress_together(a, b))) return true;
    if (have_one_history(a, b) && are_stable_and_share_pair(x, y)) return true;
  }
  return cures_firmly(x, y) || cures_firmly(y, x);
}

/// For two crashes in one place. ptxas has one message for most internal errors, and unrelated bugs end at one address.
bool need_one_thing(const Evidence& a, const Evidence& b) {
  auto is_cured_by = [](const Signature& one, const Signature& other) {
    return std::ranges::any_of(other.triggers, [&](const Trigger& trigger) { return one.cures.contains(trigger); });
  };
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  if (a.source_hash == b.source_hash) return true;
  if (x.triggers.empty() && y.triggers.empty())
    return !a.language.empty() && !b.language.empty() && x.traits == y.traits;
  return is_cured_by(x, y) || is_cured_by(y, x);
}

/// Nothing where the messages of two crashes or the places of two hangs leave it open.
std::optional<bool> same_by_message(const Evidence& a, const Evidence& b) {
  const Failure& one = a.failure;
  const Failure& other = b.failure;
  if (one.kind != other.kind) return std::nullopt;
  if (known_by_message(one) && known_by_message(other)) {
    if (has_message(a, other.detail) || has_message(b, one.detail)) return need_one_thing(a, b);
    // Words tell bugs apart. An address does not: one bug may end at several, and each build has its own.
    if (signal_in(one.detail).empty() || signal_in(other.detail).empty()) return false;
    if (crashes_as(a, b) || crashes_as(b, a)) return need_one_thing(a, b);
  }
  const std::vector<std::string>& places = a.signature.messages;
  if (one.kind == Kind::CompilerHang && !places.empty() && !b.signature.messages.empty()) {
    if (std::ranges::any_of(places, [&](const std::string& place) { return b.signature.hangs_in(place); })) return true;
    if (a.setup.toolkit == b.setup.toolkit) return false;
  }
  if (goes_by_message(one.kind) && signal_in(one.detail) != signal_in(other.detail)) return false;
  return std::nullopt;
}

bool lie_in_one_part(const Evidence& a, const Evidence& b) {
  // A GPU may get away with wrong PTX until ptxas optimizes.
  const bool both_in_ptx = a.certain && b.certain && comes_before_ptx(a.stage) && comes_before_ptx(b.stage);
  return share_code(a, b) && stages_fit(a, b) &&
         (both_in_ptx || a.emulated != b.emulated || a.signature.fails_unoptimized == b.signature.fails_unoptimized);
}

bool both_at_run_time(Kind one, Kind other) { return !is_compile_time(one) && !is_compile_time(other); }

}  // namespace

// Threads that part and meet wrongly may hang, fault or go on with wrong values, as their data has it.
bool shows_as(Kind kind, Kind known, const Trigger& trigger) {
  return kind == known || (about(trigger).role == Role::Divergence && both_at_run_time(kind, known));
}

bool same_cause(const Evidence& a, const Evidence& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const Evidence& one = a;
  const Evidence& other = b;
  if (const std::optional<bool> settled = same_by_message(a, b)) return *settled;
  if (!one.header.empty() && one.header == other.header) return true;
  const bool same_kind = one.failure.kind == other.failure.kind;
  const bool at_run_time = both_at_run_time(one.failure.kind, other.failure.kind);
  if (!lie_in_one_part(a, b) || (!same_kind && !at_run_time)) return false;
  if (diverge_alike(a, b)) return true;
  const bool in_same_places = extents_fit(one, other);
  if (same_kind && in_same_places && !one.language.empty() && !one.needs_unit && one.source_hash == other.source_hash)
    return true;
  if (x.triggers.empty() || y.triggers.empty()) {
    return same_kind && in_same_places && one.needs_unit == other.needs_unit &&
           one.failure.level == other.failure.level && x.traits == y.traits &&
           (!one.language.empty() || one.source_hash == other.source_hash);
  }
  if (explanations_conflict(a, b)) return false;
  // A bug that is fixed must not take one that is still there.
  if (!end_alike(one, other)) return false;
  // Wrong code may be illegal, fault, hang or give wrong values. So for the strongest evidence the kinds may differ.
  const bool may_meet = in_same_places || (at_run_time && is_unstable(x) && is_unstable(y));
  // Levels and architectures have other PTX, and so other ways into ptxas.
  const bool may_meet_in_ptxas = one.stage == Stage::BackEnd && have_one_history(one, other);
  if ((may_meet || may_meet_in_ptxas) && share_rare_cure(a, b)) return true;
  if ((may_meet && optimizer_misreads_alike(a, b)) || (may_meet_in_ptxas && share_rare_pair(x, y))) return true;
  return same_kind && in_same_places && fail_for_one_reason(a, b);
}

}  // namespace warpsmith
