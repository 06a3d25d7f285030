#include "harness/triage/reduction.hpp"

#include "generator/program/text.hpp"
#include "generator/program/walk.hpp"
#include "generator/reference/reference.hpp"
#include "generator/rewrite/reduce.hpp"

namespace warpsmith {
namespace {

Case case_of(Program program) {
  ReferenceResult result = run_reference(program);
  return make_case(std::move(program), std::move(result.outputs));
}

Reduced reduce_with(Lab& lab, Program program, const Failure& failure, const ReductionBudget& budget,
                    const Stopwatch& clock, bool alone) {
  Trial trial = brisk_trial(failure, budget.meter);
  trial.minimal = !alone;
  const StillFails still_fails = [&](std::span<const Candidate> candidates, bool first_only) {
    std::vector<Case> cases;
    cases.reserve(candidates.size());
    for (const Candidate& candidate : candidates) cases.push_back(make_case(candidate.program, candidate.expected));
    return which_fail(lab, cases, failure, trial, {budget.tries, first_only, alone});
  };
  // A hang costs its time limit, and a fault a new executor.
  const bool dear = failure.kind >= Kind::CompilerHang && failure.kind != Kind::WrongOutput;
  return reduce(std::move(program), still_fails,
                {.failures_are_dear = dear, .out_of_time = [&] { return clock.seconds() > budget.seconds; }});
}

/// Steps back to the last program that also fails alone in a new process. Returns whether it had to.
/// A step can make a failure lean on the kernels around it, or on what earlier ones left in registers.
bool step_back(Lab& lab, Reduced& reduced, const Failure& failure, const ReductionBudget& budget,
               bool full_limit = false) {
  Trial trial = brisk_trial(failure, budget.meter);
  trial.lane = Lane::Fresh;
  if (full_limit) trial.compile_share = 1;
  auto stands = [&](const Program& program) {
    return static_cast<bool>(
        which_fail(lab, std::array{case_of(program)}, failure, trial, {.tries = budget.tries, .first_only = true})[0]);
  };
  if (reduced.earlier.empty() || stands(reduced.program)) return false;
  // Programs that stand need not all come first, so this is a bisection that only ever keeps one that does.
  size_t good = 0;
  for (size_t bad = reduced.earlier.size(); bad - good > 1;) {
    const size_t middle = (good + bad) / 2;
    (stands(reduced.earlier[middle]) ? good : bad) = middle;
  }
  reduced.program = std::move(reduced.earlier[good]);
  return true;
}

}  // namespace

unsigned tries_for(const Finding& finding) {
  return finding.flaky() ? std::min(3 * finding.tries / std::max(finding.reproduced, 1U), 12U) : 1;
}

std::optional<Finding> reduce_failure(Lab& lab, const Case& original, const Failure& failure,
                                      const ReductionBudget& budget) {
  const Stopwatch clock;
  Reduced reduced = reduce_with(lab, *original.program, failure, budget, clock, false);
  if (step_back(lab, reduced, failure, budget)) {
    const size_t tried = reduced.candidates;
    reduced = reduce_with(lab, std::move(reduced.program), failure, budget, clock, true);
    reduced.candidates += tried;
    step_back(lab, reduced, failure, budget);
  }
  const double seconds = clock.seconds();
  const Case smallest = case_of(reduced.program);

  // A rare configuration is not part of the bug if the usual one now fails too.
  Failure plainest = failure;
  plainest.level = "O3";
  if (failure.level == "O3" ||
      !which_fail(lab, {&smallest, 1}, plainest, brisk_trial(failure, budget.meter), {.tries = budget.tries})[0])
    plainest = failure;
  std::optional<Finding> finding = confirm(lab, smallest, plainest, budget.meter);
  // Where the compiler's time grows with the program, the last steps leave one that is only slow.
  if (!finding && failure.kind == Kind::CompilerHang && step_back(lab, reduced, failure, budget, true))
    finding = confirm(lab, case_of(reduced.program), failure, budget.meter);
  if (!finding) return confirm(lab, original, failure, budget.meter);
  finding->reduction = {count_statements(*original.program), count_statements(reduced.program), reduced.candidates,
                        seconds};
  finding->attachments[kOriginalFile] = to_text(*original.program);
  return finding;
}

}  // namespace warpsmith
