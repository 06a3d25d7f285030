// A failure that shows only while other kernels are in the unit.
#pragma once

#include "harness/triage/reduction.hpp"

namespace warpsmith {

/// A failing kernel with those around it.
struct FailingUnit {
  std::vector<Case> cases;
  size_t focus = 0;
  bool minimal = false;  ///< As in Case.

  /// The unit as one case that runs the focus.
  [[nodiscard]] Case whole() const;
  /// The same with another kernel in one place.
  [[nodiscard]] Case with(size_t place, Case kernel) const;
};

/// Drops the kernels that the failure does not need, and reduces the others, the failing one first. Nothing if the
/// failure is gone.
std::optional<FailingUnit> reduce_unit(const Lab& lab, FailingUnit unit, const Failure& failure,
                                       const ReductionBudget& budget);

}  // namespace warpsmith
