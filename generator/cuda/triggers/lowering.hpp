// Rewrites that express a construct by plainer means. Each leaves alone what it cannot rewrite.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Replaces a pointer that only ever points into one array by an index into it.
void use_index(Function& function, u32 id);

/// Replaces each assignment of one record to another by assignments of its scalars.
void copy_field_by_field(Program& program);

/// Gives each field of a struct variable a variable of its own, unless the struct is passed on or pointed to.
void split_structs(Program& program);

/// Gives each block its own part of an output buffer in place of shared memory that holds integers.
void move_shared_to_global(Program& program);

/// A zero that no compiler can see. It lies in constant memory, which every function can read.
Expr opaque_zero(Program& program);

}  // namespace warpsmith
