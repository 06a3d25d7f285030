// Compares signatures: are two bugs one?
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// Whether two bugs have one root cause, by all that was measured.
bool same_cause(const Bug& a, const Bug& b);

/// The same for two stored findings: there a user's marks have the last word.
bool same_bug(const Bug& a, const Bug& b);

/// Lets a bug's signature cover another that has the same cause.
void widen(Bug& bug, const Bug& other);

/// Takes the signature of a further reduction of the bug's report, and keeps the triggers of its other samples.
void renew(Signature& signature, Signature fresh);

/// Whether a bug of the kind `known` with this trigger may also show as `kind`.
bool shows_as(Kind kind, Kind known, const std::string& trigger);

}  // namespace warpsmith
