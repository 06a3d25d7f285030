// Mutations of a kernel that a compiler or a user has written, whatever its registers are called.
#pragma once

#include "generator/core/random.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// Changes the values that the kernel computes, and leaves its addresses as they are. It needs the reference's consent.
void mutate_users_kernel(Program& program, const Platform& platform, Random& random);

}  // namespace warpsmith::ptx
