#include "harness/triage/same_bug.hpp"

#include "generator/triggers/constructs.hpp"
#include "generator/triggers/rarity.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/triage/extent.hpp"
#include "harness/triage/needs.hpp"

namespace warpsmith {
namespace {

bool has_message(const Bug& bug, const std::string& message) {
  return bug.report.failure.detail == message || bug.signature.has_message(message);
}

/// Whether blame has seen one of them crash just as the other does, with the other's toolkit.
bool crashes_as(const Bug& bug, const Bug& other) {
  const Row same{other.report.setup.toolkit, Cell::failing(other.report.failure.kind, other.report.failure.detail)};
  return std::ranges::count(bug.report.blame.toolkits, same) != 0;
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

/// On a busy machine, the signature's one try may have been spoiled. Blame has tried again.
bool fails_with_plain_ptxas(const Bug& bug) {
  const std::vector<Row>& levels = bug.report.blame.levels;
  const auto row = std::ranges::find(levels, compiler_of(bug.report).witness().name, &Row::name);
  return bug.signature.fails_unoptimized || (row != levels.end() && row->cell.state == Cell::State::Fails &&
                                             compiler_of(bug.report).witness().optimizes.front_end);
}

/// Whether threads part and meet wrongly in both. Which levels and versions then show it is chance.
bool diverge_alike(const Bug& a, const Bug& b) {
  if (!diverges(a.signature) && !diverges(b.signature)) return splits_warp(a) && splits_warp(b);
  return std::ranges::any_of(a.signature.triggers, [&](const std::string& trigger) {
    return has_role(trigger, Construct::Role::Divergence) && std::ranges::count(b.signature.triggers, trigger) != 0;
  });
}

bool regress_together(const Sample& one, const Sample& other) {
  return !one.regressed_from().empty() && !other.regressed_from().empty() &&
         one.blame.first_bad == other.blame.first_bad;
}

/// A cure in one direction may be chance, and taking an operation out hides every bug that has to do with it.
bool cures_firmly(const Signature& by, const Signature& of) {
  const bool specific = is_flow(by.triggers[0]) || diverges(by);
  const bool by_chance = of.cures.contains("loop") || diverges(of);
  return cures(by, of) && ((specific && !by_chance) || cures(of, by));
}

/// ptxas has many small rules that go wrong alike, so there the best explanation of one only has to fit the other.
bool explanations_conflict(const Bug& a, const Bug& b) {
  auto fits = [](const Bug& one, const Bug& other) {
    const std::string_view name = firm_name(one.report.explanations);
    return name.empty() || name == firm_name(other.report.explanations) ||
           (lies_in_back_end(other) && std::ranges::count(other.report.explanations, name, &Explanation::name) != 0);
  };
  return !fits(a, b) && !fits(b, a);
}

/// An optimizer brings many spellings to one form before it goes wrong, so their cures may have nothing in common.
bool optimizer_misreads_alike(const Bug& a, const Bug& b) {
  auto names = [](const Sample& s) {
    const std::string name(firm_name(s.explanations));
    return name.empty() ? s.leads : std::set{name};
  };
  const std::set<std::string> others = names(b.report);
  return !lies_in_back_end(a) &&
         std::ranges::any_of(names(a.report), [&](const std::string& name) { return others.contains(name); });
}

/// What says less than a rare need. For two bugs of one kind that have triggers, and show in the same places.
bool fail_for_one_reason(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const std::string_view one = firm_name(a.report.explanations);
  if (have_one_history(a.report, b.report) && start_at_one_intrinsic(x, y)) return true;
  if (one != firm_name(b.report.explanations)) {
    // An optimizer's bugs have many cures, so there a pair must be a rare one.
    const std::string& trigger = x.triggers[0];
    const bool telling = is_flow(trigger) ? (lies_in_back_end(a) ? !is_common(trigger) : is_rare(trigger))
                                          : is_unusual(trigger) && !has_role(trigger, Construct::Role::Scaffolding);
    return telling && cures(x, y) && cures(y, x);
  }
  // Threads that part and meet wrongly skip or repeat whatever code lies there, so what it has and gives is chance.
  if (lies_in_back_end(a) && !diverges(x) && !diverges(y)) {
    if (!one.empty() && (!in_both(x.cures, y.cures).empty() || regress_together(a.report, b.report))) return true;
    if (have_one_history(a.report, b.report) && are_steady_and_share_pair(x, y)) return true;
  }
  return cures_firmly(x, y) || cures_firmly(y, x);
}

/// For two crashes in one place. ptxas has one message for most internal errors, and unrelated bugs end at one address.
bool need_one_thing(const Bug& a, const Bug& b) {
  auto is_cured_by = [](const Signature& one, const Signature& other) {
    return std::ranges::any_of(other.triggers, [&](const std::string& trigger) { return one.cures.contains(trigger); });
  };
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  if (a.report.subject.files() == b.report.subject.files()) return true;
  if (x.triggers.empty() && y.triggers.empty())
    return !a.report.subject.foreign() && !b.report.subject.foreign() && x.traits == y.traits;
  return is_cured_by(x, y) || is_cured_by(y, x);
}

/// Nothing where the messages of two crashes or the places of two hangs leave it open.
std::optional<bool> same_by_message(const Bug& a, const Bug& b) {
  const Failure& one = a.report.failure;
  const Failure& other = b.report.failure;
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
    if (a.report.setup.toolkit == b.report.setup.toolkit) return false;
  }
  if (goes_by_message(one.kind) && signal_in(one.detail) != signal_in(other.detail)) return false;
  return std::nullopt;
}

bool lie_in_one_part(const Bug& a, const Bug& b) {
  // A GPU may get away with wrong PTX until ptxas optimizes.
  const bool both_in_ptx = a.report.blame.shows_in_ptx() && b.report.blame.shows_in_ptx();
  return share_code(a, b) && stages_fit(a.report, b.report) &&
         (both_in_ptx || a.report.emulated() != b.report.emulated() ||
          fails_with_plain_ptxas(a) == fails_with_plain_ptxas(b));
}

bool both_at_run_time(Kind one, Kind other) { return !is_compile_time(one) && !is_compile_time(other); }

}  // namespace

// Threads that part and meet wrongly may hang, fault or go on with wrong values, as their data has it.
bool shows_as(Kind kind, Kind known, const std::string& trigger) {
  return kind == known || (has_role(trigger, Construct::Role::Divergence) && both_at_run_time(kind, known));
}

bool same_cause(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const Sample& one = a.report;
  const Sample& other = b.report;
  if (const std::optional<bool> settled = same_by_message(a, b)) return *settled;
  if (!one.blame.header.empty() && one.blame.header == other.blame.header) return true;
  const bool same_kind = one.failure.kind == other.failure.kind;
  const bool at_run_time = both_at_run_time(one.failure.kind, other.failure.kind);
  if (!lie_in_one_part(a, b) || (!same_kind && !at_run_time)) return false;
  if (diverge_alike(a, b)) return true;
  const bool in_same_places = extents_fit(one, other);
  if (same_kind && in_same_places && one.subject.program && one.subject.source == other.subject.source) return true;
  if (x.triggers.empty() || y.triggers.empty()) {
    return same_kind && in_same_places && one.needs_unit == other.needs_unit &&
           one.failure.level == other.failure.level && x.traits == y.traits &&
           (one.subject.program || one.needs_unit || one.subject.source == other.subject.source);
  }
  if (explanations_conflict(a, b)) return false;
  // A bug that is fixed must not take one that is still there.
  if (!end_alike(one, other)) return false;
  // Wrong code may be illegal, fault, hang or give wrong values. So for the strongest evidence the kinds may differ.
  const bool may_meet = in_same_places || (at_run_time && is_fragile(x) && is_fragile(y));
  // Levels and architectures have other PTX, and so other ways into ptxas.
  const bool may_meet_in_ptxas = one.blame.stage == Stage::BackEnd && have_one_history(one, other);
  if ((may_meet || may_meet_in_ptxas) && share_rare_need(a, b)) return true;
  if ((may_meet && optimizer_misreads_alike(a, b)) || (may_meet_in_ptxas && share_rare_pair(x, y))) return true;
  return same_kind && in_same_places && fail_for_one_reason(a, b);
}

bool same_bug(const Bug& a, const Bug& b) {
  if (a.id == b.id) return same_cause(a, b);
  if (a.mark.sets_apart_from(b.id) || b.mark.sets_apart_from(a.id)) return false;
  auto repeats = [](const Bug& bug, const Bug& other) {
    return bug.mark.as == Mark::As::Duplicate && bug.mark.of == other.id;
  };
  if (repeats(a, b) || repeats(b, a)) return true;
  if (!a.mark.url.empty() && !b.mark.url.empty()) return a.mark.url == b.mark.url;
  if (a.mark.settles() && b.mark.settles() && (a.mark.as == Mark::As::NotABug) != (b.mark.as == Mark::As::NotABug))
    return false;
  return same_cause(a, b);
}

}  // namespace warpsmith
