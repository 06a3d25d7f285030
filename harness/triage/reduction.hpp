// Reduces a failure with the real compiler as the reducer's predicate.
#pragma once

#include <cmath>

#include "harness/triage/confirm.hpp"

namespace warpsmith {

struct ReductionBudget {
  double seconds = 120;
  unsigned tries = 1;  ///< For each candidate. A flaky failure needs more.
  Meter* meter = nullptr;
  /// A large kernel is left as it is once it has not shrunk by a tenth for so many core-seconds. Each try of it costs
  /// much, and other failures wait.
  double patience = INFINITY;
};

/// One reduction, whose steps share its time. The case must have a program.
class FailureReducer {
 public:
  FailureReducer(const Lab& lab, const Case& original, const Failure& failure, const ReductionBudget& budget);

  /// Reduced far enough to be grouped, and confirmed without any new process. Nothing if that fails.
  std::optional<Sample> draft();
  /// Fully reduced, and confirmed alone. If that fails, the original, confirmed; or nothing if neither fails.
  std::optional<Sample> finish();

 private:
  void shrink(bool alone, bool thorough = true);
  bool step_back();
  [[nodiscard]] bool out_of_time() const;
  /// Time spent waiting for a core does not count, where there is a meter.
  [[nodiscard]] double spent() const { return budget_.meter != nullptr ? budget_.meter->load() : clock_.seconds(); }
  [[nodiscard]] std::optional<Sample> confirm_smallest(Queue queue) const;

  const Lab& lab_;
  const Case& original_;
  Failure failure_;
  ReductionBudget budget_;
  Trial trial_;
  ReducedTo<ProgramPtr> reduced_;
  Stopwatch clock_;
  Reduction figures_;
  size_t last_size_;  ///< In statements, when it last shrank by a tenth.
  double last_shrank_;
};

inline std::optional<Sample> reduce_failure(const Lab& lab, const Case& original, const Failure& failure,
                                            const ReductionBudget& budget) {
  return FailureReducer(lab, original, failure, budget).finish();
}

}  // namespace warpsmith
