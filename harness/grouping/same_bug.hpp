// Compares signatures: are two bugs one?
#pragma once

#include "harness/model/evidence.hpp"

namespace warpsmith {

/// Whether two bugs have one root cause, by all that was measured.
bool same_cause(const Evidence& a, const Evidence& b);

/// Whether a bug of the kind `known` with this trigger may also show as `kind`.
bool shows_as(Kind kind, Kind known, const Trigger& trigger);

}  // namespace warpsmith
