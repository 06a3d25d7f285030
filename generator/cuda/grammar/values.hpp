// Values for constants and inputs, biased to the boundaries at which compilers go wrong.
#pragma once

#include <vector>

#include "generator/core/random.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// A finite value of a bool, integer, float or double.
Bits constant_value(Random& random, Scalar type);

/// One value a thread, drawn from one randomly chosen distribution. Floats may be infinite or NaN.
std::vector<Bits> input_values(Random& random, Scalar type, u32 count);

/// The same for a variable. Those of a constant are finite, since they stand in the source.
std::vector<Bits> initial_values(Random& random, Storage storage, Scalar type, u32 count);

/// The edges of a type, for testing an operation. Approximate values are exact doubles.
std::vector<Bits> boundary_values(Scalar type);

}  // namespace warpsmith
