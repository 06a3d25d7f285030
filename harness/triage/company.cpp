#include "harness/triage/company.hpp"

#include "generator/rewrite/reduce.hpp"

namespace warpsmith {

Case Company::whole() const {
  Case unit = case_in_unit(make_unit(pointers_to(cases)), focus);
  unit.options.insert(unit.options.end(), options.begin(), options.end());
  return unit;
}

Case Company::with(size_t place, Case kernel) const {
  Company changed = *this;
  changed.cases[place] = std::move(kernel);
  return changed.whole();
}

std::optional<Company> smallest_company(Lab& lab, Company company, const Failure& failure,
                                        const ReductionBudget& budget) {
  Trial trial = brisk_trial(failure, budget.meter);
  trial.compile_share = 1;
  auto take_if_it_fails = [&](Company other) {
    const bool fails = which_fail(lab, std::array{other.whole()}, failure, trial)[0];
    if (fails) company = std::move(other);
    return fails;
  };
  // As the campaign has built it.
  if (lab.toolkit().accepts("-minimal")) company.options = {"-minimal"};
  if (!take_if_it_fails(company)) return std::nullopt;
  for (size_t i = company.cases.size(); i-- > 0;) {
    if (i == company.focus) continue;
    Company fewer = company;
    fewer.cases.erase(fewer.cases.begin() + static_cast<std::ptrdiff_t>(i));
    fewer.focus -= i < company.focus ? 1 : 0;
    take_if_it_fails(std::move(fewer));
  }
  take_if_it_fails({company.cases, company.focus});

  const Stopwatch clock;
  for (size_t turn = 0; turn < company.cases.size(); ++turn) {
    const size_t place = (company.focus + turn) % company.cases.size();
    if (!company.cases[place].program) continue;
    const StillFails still_fails = [&](std::span<const Candidate> candidates, bool first_only) {
      std::vector<Case> units;
      for (const Candidate& c : candidates) units.push_back(company.with(place, make_case(c.program, c.expected)));
      return which_fail(lab, units, failure, trial, {.first_only = first_only, .alone = true});
    };
    // Each candidate takes a compile of its own.
    const Reduced reduced =
        reduce(*company.cases[place].program, still_fails,
               {.failures_are_dear = true, .out_of_time = [&] { return clock.seconds() > budget.seconds; }});
    if (auto smaller = try_case(reduced.program)) company.cases[place] = std::move(*smaller);
  }
  return company;
}

}  // namespace warpsmith
