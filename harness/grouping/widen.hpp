// Changes a bug's signature as more is learned of it.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// The trigger is the most specific cure, and the anchor its rarest trait. Among equals, one that was tried comes
/// before one that is `presumed`, since only the first can be hidden in other programs.
/// `bystanders` are passed over: rare instructions that do not reach the wrong value, where another one does.
void choose_trigger(Signature& signature, const Triggers& presumed = {}, const Traits& bystanders = {});

/// Lets a bug's signature cover another that has the same cause.
void widen(Bug& bug, const Bug& other);

/// Takes the signature of a further reduction of the bug's report, and keeps the triggers of its other samples.
void renew(Signature& signature, Signature fresh);

}  // namespace warpsmith
