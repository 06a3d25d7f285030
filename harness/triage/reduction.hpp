// Reduces a failure with the real compiler as the reducer's predicate.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

struct ReductionBudget {
  double seconds = 120;
  unsigned tries = 1;  ///< For each candidate. A flaky failure needs more.
  Meter* meter = nullptr;
};

/// The reduced case, confirmed alone. If that fails, the original, confirmed; or nothing if neither fails.
/// The case must have a program.
std::optional<Sample> reduce_failure(const Lab& lab, const Case& original, const Failure& failure,
                                     const ReductionBudget& budget);

}  // namespace warpsmith
