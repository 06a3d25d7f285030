// Looks in a user's source for the reason why its builds differ, before a compiler is blamed.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

/// Why the failure may be the source's own doing, as a clause. Empty if no reason is found. `levels` are the results
/// of all levels.
std::string source_reason(const Lab& lab, const Case& subject, const Failure& failure, std::span<const Row> levels);

/// Whether each level whose front end optimizes fails. Otherwise the fault lies after the front end.
bool fails_wherever_optimized(const Compiler& compiler, std::span<const Row> levels);

/// The source with `volatile` and a clobber of memory on each `asm` statement that touches memory.
std::string with_strict_assembly(const std::string& source);

}  // namespace warpsmith
