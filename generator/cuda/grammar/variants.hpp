// Equivalent variants: rewrites that change what the compiler sees, and leave the output as it is.
#pragma once

#include "generator/core/random.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Copies a statement of the kernel into a block that is dead for all input sets.
void add_dead_block(Program& program, Random& random);
/// Puts a statement of the kernel under a condition that is always true.
void add_true_guard(Program& program, Random& random);
/// Turns a constant into a kernel parameter with its value.
void hide_constant(Program& program, Random& random);
/// Turns a use of a kernel parameter that is the same in all input sets into a constant.
void reveal_parameter(Program& program, Random& random);

/// Applies one of the above.
void make_variant(Program& program, Random& random);

}  // namespace warpsmith
