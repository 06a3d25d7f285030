// Compares signatures: are two bugs one?
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// Whether two bugs have one root cause, by all that was measured.
bool same_cause(const Bug& a, const Bug& b);

/// The same for two stored findings: there a user's marks have the last word.
bool same_bug(const Bug& a, const Bug& b);

/// Whether a bug of the kind `known` with this trigger may also show as `kind`.
bool shows_as(Kind kind, Kind known, const std::string& trigger);

}  // namespace warpsmith
