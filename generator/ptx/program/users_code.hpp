// Programs that are made from a user's own PTX: their mark, and the changes that fix what they compute.
#pragma once

#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// A note in the kernel's prologue. It stays through mutation and reduction, and in a unit of many kernels.
inline constexpr std::string_view kPrivateNote = "private";

/// A second note names the kernel that it was made from.
void mark_private(Program& program, std::string_view origin);
bool is_private(const Program& program);

/// Names a rounding in each sum and product of floats that has none, so that ptxas may not fuse them.
void pin_roundings(Module& module);

/// Puts an exact instruction in the place of each approximate one. A quotient, a reciprocal or a square root stays one,
/// and any other function becomes an absolute value. Returns whether there was any.
bool replace_approximations(Module& module);

/// Starts each register at zero that is read before an unguarded write. Triton loads a value in some lanes, and then
/// works on it in all.
void set_partly_written_registers(Function& function);

/// Lets the module share a unit with others: an assertion that fails only traps, the version and the target are at
/// least those of generated programs, and the target has a suffix only if an instruction needs that.
void fit_for_unit(Module& module);

}  // namespace warpsmith::ptx
