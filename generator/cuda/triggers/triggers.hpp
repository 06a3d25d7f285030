// The triggers of a CUDA program, and rewrites that take one away.
#pragma once

#include "generator/core/trigger.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Empty for an expression that only moves a value.
std::string trait_of(const Expr& e);
Traits traits_of(const Program& program);
Triggers pairs_of(const Program& program);
/// Whether the trait is an operation other than the operators of C++, min, max and abs.
bool is_intrinsic(const std::string& trait);

/// Hides a pair behind a value that no compiler can see through, which keeps both operations and the output.
/// Removes or disables a single trait, which may change the output. The result needs guard_and_run.
/// Returns whether it has changed the program: not if that lacks the trigger, or has it only where it cannot go.
bool hide(Program& program, const Trigger& trigger);

}  // namespace warpsmith
