// Changes a bug's signature as more is learned of it.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// Lets a bug's signature cover another that has the same cause.
void widen(Bug& bug, const Bug& other);

/// Takes the signature of a further reduction of the bug's report, and keeps the triggers of its other samples.
void renew(Signature& signature, Signature fresh);

}  // namespace warpsmith
