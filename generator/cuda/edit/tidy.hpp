// Removes what a program does not use.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Removes stores to locals that nothing needs, and the branches and loops that are then empty.
void remove_dead_code(Program& program);

/// Removes functions, locals, records and labels that nothing names, and folds casts. The code stays the same.
void remove_unused(Program& program);

/// Writes (&x)[0] as x, and (&a[0])[i] as a[i]. Any other expression stays.
void fold_address(Expr& e);

/// Removes globals that nothing names. This moves parameters.
void remove_unused_globals(Program& program);

/// The same, and the rows of buffers that nothing names. This also moves addresses.
void remove_unused_memory(Program& program);

}  // namespace warpsmith
