// Keeps new programs away from known bugs.
#pragma once

#include "harness/triage/recognize.hpp"

namespace warpsmith {

/// The triggers to hide in one program: those of the bugs that keep coming back. Each stays exposed in a share of
/// programs that falls as its count rises, since another bug may need the same trigger.
std::vector<Trigger> triggers_to_avoid(std::span<const KnownBug> bugs, Random& random);

}  // namespace warpsmith
