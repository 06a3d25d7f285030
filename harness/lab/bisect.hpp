// Splits a unit that fails as a whole, until the kernels at fault stand alone.
#pragma once

#include <functional>

#include "harness/model/outcome.hpp"

namespace warpsmith {

/// Kernels, by their place in a batch.
using Part = std::vector<size_t>;

/// An outcome for each kernel of a part, or the one outcome of a part that failed as a whole.
struct PartResult {
  std::vector<Outcome> outcomes;
  bool failed_whole = false;
};

/// Tries the part, and then its pieces where it must. Puts each kernel's outcome at its place in `outcomes`.
/// Returns whether the part worked as it is.
bool bisect(const Part& part, const std::function<PartResult(const Part&)>& attempt, std::span<Outcome> outcomes);

}  // namespace warpsmith
