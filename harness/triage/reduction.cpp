#include "harness/triage/reduction.hpp"

#include "generator/program/text.hpp"
#include "generator/program/walk.hpp"
#include "generator/rewrite/reduce.hpp"

namespace warpsmith {
namespace {

Case case_of(Program program) { return try_case(std::move(program)).value(); }

}  // namespace

unsigned tries_for(const Finding& finding) {
  return finding.flaky() ? std::min(3 * finding.tries / std::max(finding.reproduced, 1U), 12U) : 1;
}

std::optional<Finding> reduce_failure(Lab& lab, const Case& original, const Failure& failure, const ReductionBudget& budget) {
  const Stopwatch clock;
  Trial trial = brisk_trial(failure, budget.meter);
  trial.minimal = true;
  const StillFails still_fails = [&](std::span<const Candidate> candidates, bool first_only) {
    std::vector<Case> cases;
    cases.reserve(candidates.size());
    for (const Candidate& candidate : candidates) cases.push_back(make_case(candidate.program, candidate.expected));
    return which_fail(lab, cases, failure, trial, budget.tries, first_only);
  };
  // A hang costs its time limit, and a fault a new executor.
  const bool dear = failure.kind >= Kind::CompilerHang && failure.kind != Kind::WrongOutput;
  const Reduced reduced = reduce(*original.program, still_fails,
                                 {.failures_are_dear = dear, .out_of_time = [&] { return clock.seconds() > budget.seconds; }});
  const double seconds = clock.seconds();
  const Case smallest = case_of(reduced.program);

  // A rare configuration is not part of the bug if the usual one now fails too.
  Failure plainest = failure;
  plainest.level = "O3";
  if (failure.level == "O3" || !which_fail(lab, {&smallest, 1}, plainest, trial, budget.tries)[0]) plainest = failure;
  std::optional<Finding> finding = confirm(lab, smallest, plainest, budget.meter);
  if (!finding) return confirm(lab, original, failure, budget.meter);
  finding->reduction = {count_statements(*original.program), count_statements(reduced.program), reduced.candidates, seconds};
  finding->attachments[kOriginalFile] = to_text(*original.program);
  return finding;
}

}  // namespace warpsmith
