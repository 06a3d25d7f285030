// Compares signatures: are two bugs one?
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// Whether two bugs have one root cause.
bool same_bug(const Bug& a, const Bug& b);

/// Lets a bug's signature cover one more of its reduced programs.
void widen(Signature& signature, const Signature& other);

/// Takes the signature of a further reduction of the bug's report, and keeps the triggers of its other samples.
void renew(Signature& signature, Signature fresh);

/// Whether a bug of the kind `known` with this trigger may also show as `kind`.
bool shows_as(Kind kind, Kind known, const std::string& trigger);

/// For a bug of a loop pass, the constructs that cure it. Empty for any other bug.
Traits loop_constructs(const Signature& signature);

}  // namespace warpsmith
