// Error bounds, for the rows whose results are approximate.
#pragma once

#include <cmath>
#include <limits>

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// Adds `ulps` units in the last place of an F to an error bound. An overflow makes the bound infinite or NaN, and
/// the oracle then accepts any value. A float may also have been flushed.
template <class F = double>
Approx within(double value, double error, double ulps) {
  using Limits = std::numeric_limits<F>;
  const double ulp = ((std::fabs(value) + error) * Limits::epsilon()) +
                     (std::is_same_v<F, float> ? Limits::min() : Limits::denorm_min());
  return {value, (error * (1 + 1e-9)) + (ulps * ulp)};
}

}  // namespace warpsmith
