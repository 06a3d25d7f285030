#include "harness/triage/same_bug.hpp"

#include "generator/program/walk.hpp"
#include "generator/triggers/constructs.hpp"
#include "generator/triggers/rarity.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/triage/extent.hpp"

namespace warpsmith {
namespace {

/// Whether what triggers one bug cures the other. A cure further down does not explain a value that goes wrong
/// at an intrinsic which the first bug does not even have.
bool cures(const Signature& one, const Signature& other) {
  const std::string source = split(other.triggers[0], '>')[0];
  if (is_flow(other.triggers[0]) && is_intrinsic(source) && !one.traits.contains(source)) return false;
  return std::ranges::any_of(one.triggers, [&](const std::string& trigger) {
    return other.cures.contains(trigger) && (!is_common(trigger) || one.traits == other.traits);
  });
}

bool share_a_cure(const Signature& a, const Signature& b) {
  return std::ranges::any_of(a.cures, [&](const std::string& cure) { return b.cures.contains(cure); });
}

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

bool has_fixed_trips(const Stmt& loop) {
  auto varies = [&](const Expr& e) { return e.args.empty() && e.kind != ExprKind::Constant && e != loop.exprs[0]; };
  return loop.kind == StmtKind::For &&
         std::ranges::none_of(loop.exprs, [&](const Expr& e) { return any_expr(e, varies); });
}

/// Reduction drops a count of `#pragma unroll` that does not matter. So where one is left, and a count of 1 cures the
/// bug, it lies in unrolling a loop in part, and what else cures it is chance. Loops whose trips are not fixed are
/// unrolled by other code, in more than one way.
bool needs_partial_unrolling(const Bug& bug) {
  const auto& program = bug.report.subject.program;
  auto has_count = [](const Stmt& s) { return s.number > 1 && s.number != kUnrollFully && has_fixed_trips(s); };
  return program && bug.signature.cures.contains("loop") && !lies_in_back_end(bug) &&
         !is_compile_time(bug.report.failure.kind) &&
         std::ranges::any_of(program->functions, [&](const Function& f) { return any_stmt(f.body, has_count); });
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
  return std::ranges::any_of(a.signature.triggers, [&](const std::string& trigger) {
    return has_role(trigger, Construct::Role::Divergence) && std::ranges::count(b.signature.triggers, trigger) != 0;
  });
}

/// The operation whose result is the first to go wrong.
std::string source_of(const Signature& signature) { return split(signature.triggers[0], '>')[0]; }

/// A compiler keeps facts about each instruction's result, and many rules use them. So one wrong fact shows with
/// whatever takes that result. The reverse does not hold: an instruction has a rule for each operand that it folds in.
bool start_at_one_instruction(const Bug& a, const Bug& b) {
  // Almost any edit can hide a bug in a loop.
  auto is_steady = [](const Signature& s) { return !s.traits.contains("loop") || s.cures.size() == 1; };
  auto takes_over = [&](const Signature& one, const Signature& other) {
    const std::string source = source_of(one);
    // The plain operators take part in too many rules.
    return is_intrinsic(source) && is_unusual(source) && one.cures.contains(source) && other.cures.contains(source) &&
           (source == source_of(other) || one.cures.size() == 1);
  };
  return have_one_history(a.report, b.report) && is_steady(a.signature) && is_steady(b.signature) &&
         (takes_over(a.signature, b.signature) || takes_over(b.signature, a.signature));
}

/// Wrong machine code may be illegal, fault or give wrong values. So the kinds may differ where the cures are close.
bool have_one_wrong_instruction(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  if (is_compile_time(a.report.failure.kind) || is_compile_time(b.report.failure.kind) || x.triggers.empty() ||
      y.triggers.empty() || a.report.blame.stage != Stage::BackEnd || !have_one_history(a.report, b.report))
    return false;
  auto is_rare_pair_of_both = [&](const std::string& cure) {
    return is_flow(cure) && is_rare(cure) && y.cures.contains(cure);
  };
  const bool nested = std::ranges::includes(x.cures, y.cures) || std::ranges::includes(y.cures, x.cures);
  // The rarest cure of a bug in a loop is often chance. But the instruction at fault cures each of its kernels.
  auto is_needed_by = [](const Signature& one, const Signature& other) {
    return one.cures.contains("loop") && other.cures.contains("loop") && is_intrinsic(one.triggers[0]) &&
           other.cures.contains(one.triggers[0]);
  };
  return (is_unusual(x.triggers[0]) && x.triggers == y.triggers && nested) ||
         std::ranges::any_of(x.cures, is_rare_pair_of_both) || is_needed_by(x, y) || is_needed_by(y, x);
}

bool regress_together(const Sample& one, const Sample& other) {
  return !one.regressed_from().empty() && !other.regressed_from().empty() &&
         one.blame.first_bad == other.blame.first_bad;
}

/// For two bugs that have triggers, and show in the same places.
bool fail_for_one_reason(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const std::string_view one = firm_name(a.report.explanations);
  const std::string_view other = firm_name(b.report.explanations);
  // Where the wrong values speak against it, the strongest cure still counts: a pair that both need. An optimizer's
  // bugs have many cures, so there it must be a rare one.
  const std::string& trigger = x.triggers[0];
  const bool telling_pair = is_flow(trigger) && (lies_in_back_end(a) ? !is_common(trigger) : is_rare(trigger));
  auto also_fits = [](std::string_view name, const Bug& bug) {
    return name.empty() || (bug.report.blame.stage == Stage::BackEnd &&
                            std::ranges::count(bug.report.explanations, name, &Explanation::name) != 0);
  };
  const bool explanations_fit = also_fits(one, b) || also_fits(other, a);
  if ((one == other || explanations_fit) && (start_at_one_instruction(a, b) || have_one_wrong_instruction(a, b)))
    return true;
  if (one != other) return explanations_fit && telling_pair && cures(x, y) && cures(y, x);
  // An optimizer brings many spellings to one form before it goes wrong, so their cures may have nothing in common.
  // ptxas has many small rules that go wrong alike.
  if (!one.empty() && (lies_in_back_end(a) ? share_a_cure(x, y) || regress_together(a.report, b.report)
                                           : x.traits.contains("loop") == y.traits.contains("loop")))
    return true;
  // A cure in one direction may be chance. Almost any edit can hide a bug of a loop pass or of divergence, and taking
  // an operation out hides every bug that has to do with it.
  auto cures_firmly = [](const Signature& by, const Signature& of) {
    const bool specific = is_flow(by.triggers[0]) || has_role(by.triggers[0], Construct::Role::Divergence);
    const bool fragile = of.cures.contains("loop") || has_role(of.triggers[0], Construct::Role::Divergence);
    return cures(by, of) && ((specific && !fragile) || cures(of, by));
  };
  return cures_firmly(x, y) || cures_firmly(y, x);
}

}  // namespace

// Threads that part and meet wrongly may hang, fault or go on with wrong values, as their data has it.
bool shows_as(Kind kind, Kind known, const std::string& trigger) {
  return kind == known ||
         (has_role(trigger, Construct::Role::Divergence) && !is_compile_time(kind) && !is_compile_time(known));
}

bool same_cause(const Bug& a, const Bug& b) {
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const Sample& one = a.report;
  const Sample& other = b.report;
  const bool same_kind = one.failure.kind == other.failure.kind;
  if (same_kind && known_by_message(one.failure) && known_by_message(other.failure)) {
    if (has_message(a, other.failure.detail) || has_message(b, one.failure.detail)) return true;
    // Words tell bugs apart. An address does not: one bug may end at several, and each build has its own.
    if (signal_in(one.failure.detail).empty() || signal_in(other.failure.detail).empty()) return false;
    if (crashes_as(a, b) || crashes_as(b, a)) return true;
  }
  if (same_kind && one.failure.kind == Kind::CompilerHang && !x.messages.empty() && !y.messages.empty()) {
    if (std::ranges::any_of(x.messages, [&](const std::string& place) { return y.has_message(place); })) return true;
    if (one.setup.toolkit == other.setup.toolkit) return false;
  }
  if (!one.blame.header.empty() && one.blame.header == other.blame.header) return true;
  if (!share_code(a, b) || !(diverge_alike(a, b) ? stages_fit(one, other) : extents_fit(one, other))) return false;
  // A GPU may get away with wrong PTX until ptxas optimizes.
  const bool both_in_ptx = one.blame.shows_in_ptx() && other.blame.shows_in_ptx();
  if (!both_in_ptx && one.emulated() == other.emulated() && fails_with_plain_ptxas(a) != fails_with_plain_ptxas(b))
    return false;
  if (diverge_alike(a, b) && !is_compile_time(one.failure.kind) && !is_compile_time(other.failure.kind)) return true;
  if (needs_partial_unrolling(a) && needs_partial_unrolling(b)) {
    const std::array names{firm_name(one.explanations), firm_name(other.explanations)};
    if (names[0] == names[1] || names[0].empty() || names[1].empty()) return true;
  }
  if (!same_kind) return have_one_wrong_instruction(a, b);
  if (goes_by_message(one.failure.kind) && signal_in(one.failure.detail) != signal_in(other.failure.detail))
    return false;
  if (one.subject.program && one.subject.source == other.subject.source) return true;
  if (x.triggers.empty() || y.triggers.empty()) {
    return one.needs_unit == other.needs_unit && one.failure.level == other.failure.level && x.traits == y.traits &&
           (one.subject.program || one.needs_unit || one.subject.source == other.subject.source);
  }
  return fail_for_one_reason(a, b);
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

void renew(Signature& signature, Signature fresh) {
  if (fresh.triggers.empty()) return;
  for (const std::string& trigger : signature.triggers) {
    if (std::ranges::count(fresh.triggers, trigger) == 0) fresh.triggers.push_back(trigger);
  }
  for (const std::string& message : signature.messages) fresh.add_message(message);
  signature = std::move(fresh);
}

void widen(Bug& bug, const Bug& newcomer) {
  Signature& signature = bug.signature;
  const Signature& other = newcomer.signature;
  if (const Failure& failure = newcomer.report.failure; known_by_message(failure) && !has_message(bug, failure.detail))
    signature.add_message(failure.detail);
  for (const std::string& message : other.messages) signature.add_message(message);
  if (signature.triggers.empty() || other.triggers.empty()) return;
  if (!cures(signature, other)) {
    if (!cures(other, signature)) {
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
