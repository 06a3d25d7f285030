// Programs that apply one row of the operation table to boundary values, one set of operands a thread.
#pragma once

#include "generator/cuda/grammar/profile.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// The bare spelling on the operands for which it is defined; and the guarded one on all, if the row has one.
/// A row that needs others around it gets one generated program instead. The platform must have the row.
std::vector<Program> probe_programs(const Operation& op, const Platform& platform);

}  // namespace warpsmith
