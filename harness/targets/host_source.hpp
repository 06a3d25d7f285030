// Wraps a unit's CUDA source so that a host compiler builds it against the host runtime.
#pragma once

#include "harness/model/unit.hpp"
#include "harness/sandbox/run_protocol.hpp"

namespace warpsmith {

/// Operators, casts, control flow and memory are the host compiler's own. Intrinsics and inline PTX call the
/// operation table in the runtime.
/// The race detector must know where shared memory is, and ASan guards only what is not `gathered` there.
std::string host_source(const Unit& unit, bool gathered = true);

/// Why a user's source would not mean the same on the host.
std::optional<std::string> beyond_host(const Case& subject);
HostRules rules_for(const Case& subject);

/// Whether the source has an intrinsic or inline PTX whose meaning the host target takes from the operation table.
/// For these, the host is no second opinion on the reference.
bool leans_on_table(const Case& subject);

}  // namespace warpsmith
