// Compares every row of the operation table with the lab's target, at boundary values.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

struct OperationCheck {
  size_t rows = 0;  ///< Those that the architecture and the toolkit have.
  std::vector<TextRow> differences;
};

OperationCheck check_operations(const Lab& lab, std::span<const Level> levels);

}  // namespace warpsmith
