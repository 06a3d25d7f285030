// Wraps a unit's CUDA source so that a host compiler builds it against the host runtime.
#pragma once

#include "harness/model/unit.hpp"

namespace warpsmith {

/// Operators, casts, control flow and memory are the host compiler's own. Intrinsics and inline PTX call the
/// operation table in the runtime.
std::string host_source(const Unit& unit);

/// Whether the source has an intrinsic or inline PTX whose meaning the host target takes from the operation table.
/// For these, the host is no second opinion on the reference.
bool leans_on_table(const Program& program);

}  // namespace warpsmith
