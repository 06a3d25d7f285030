// Reduces a failure with the real compiler as the reducer's predicate.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

struct ReductionBudget {
  double seconds = 120;
  unsigned tries = 1;  ///< For each candidate. A flaky failure needs more.
  Meter* meter = nullptr;
  /// Shown a reduced wrong result before any new process is started for it. True: that draft is all that is wanted.
  std::function<bool(const Sample&)> is_enough{};
};

/// The reduced case, confirmed alone. If that fails, the original, confirmed; or nothing if neither fails.
/// The case must have a program.
std::optional<Sample> reduce_failure(const Lab& lab, const Case& original, const Failure& failure,
                                     const ReductionBudget& budget);

}  // namespace warpsmith
