#include "harness/triage/failing_unit.hpp"

namespace warpsmith {

Case FailingUnit::whole() const {
  Case one = case_in_unit(make_unit(pointers_to(cases)), focus);
  one.minimal = minimal;
  return one;
}

Case FailingUnit::with(size_t place, Case kernel) const {
  FailingUnit changed = *this;
  changed.cases[place] = std::move(kernel);
  return changed.whole();
}

std::optional<FailingUnit> reduce_unit(const Lab& lab, FailingUnit unit, const Failure& failure,
                                       const ReductionBudget& budget) {
  Trial trial = quick_trial(failure, budget.meter);
  trial.build.time_share = 1;
  auto take_if_it_fails = [&](FailingUnit other) {
    const bool fails = which_fail(lab, std::array{other.whole()}, failure, trial)[0];
    if (fails) unit = std::move(other);
    return fails;
  };
  // As the campaign has built it.
  unit.minimal = true;
  if (!take_if_it_fails(unit)) return std::nullopt;
  for (size_t i = unit.cases.size(); i-- > 0;) {
    if (i == unit.focus) continue;
    FailingUnit fewer = unit;
    fewer.cases.erase(fewer.cases.begin() + static_cast<std::ptrdiff_t>(i));
    fewer.focus -= i < unit.focus ? 1 : 0;
    take_if_it_fails(std::move(fewer));
  }
  take_if_it_fails({unit.cases, unit.focus});

  const Stopwatch clock;
  for (size_t turn = 0; turn < unit.cases.size(); ++turn) {
    const size_t place = (unit.focus + turn) % unit.cases.size();
    if (unit.cases[place].program() == nullptr) continue;
    const FailureTest<ProgramPtr> still_fails = [&](std::span<const ProgramPtr> candidates, bool first_only) {
      std::vector<Case> units;
      for (const ProgramPtr& one : candidates) units.push_back(unit.with(place, make_case(one)));
      return which_fail(lab, units, failure, trial, {.first_only = first_only, .alone = true});
    };
    // Each candidate takes a compile of its own.
    const ReduceOptions options{.failures_are_costly = true,
                                .out_of_time = [&] { return clock.seconds() > budget.seconds; }};
    unit.cases[place] = make_case(unit.cases[place].program()->reduce(still_fails, options).program);
  }
  return unit;
}

}  // namespace warpsmith
