// Compares every row of the operation table with the lab's target, at boundary values.
#pragma once

#include "harness/execute/lab.hpp"
#include "harness/triage/finding.hpp"

namespace warpsmith {

struct OperationCheck {
  size_t rows = 0;  ///< Those that the architecture and the toolkit have.
  std::vector<Row> differences;
};

OperationCheck check_operations(Lab& lab, std::span<const Configuration> levels);

}  // namespace warpsmith
