// Compares every form of the PTX grammar with the lab's target, at boundary values.
#pragma once

#include "harness/audit/operations.hpp"

namespace warpsmith {

/// The lab must take PTX. Where it runs nothing, only a form that ptxas does not take is a difference.
OperationCheck check_forms(const Lab& lab, std::span<const Level> levels);

}  // namespace warpsmith
