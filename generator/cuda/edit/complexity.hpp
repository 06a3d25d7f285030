// The measure that reduction lowers. Every accepted step lowers it, so reduction ends.
#pragma once

#include <compare>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

struct Complexity {
  u64 code = 0;    ///< What a reader has to understand.
  u64 detail = 0;  ///< Sizes of launch, memory, constants and inputs.
  auto operator<=>(const Complexity&) const = default;
};

Complexity complexity(const Program& program);

}  // namespace warpsmith
