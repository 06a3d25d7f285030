// Keeps new programs away from known bugs.
#pragma once

#include "generator/grammar/random.hpp"
#include "harness/triage/recognize.hpp"

namespace warpsmith {

/// Hides the triggers of the bugs that keep coming back. Each stays exposed in a share of programs that falls as
/// its count rises, since another bug may need the same trigger.
void steer(Program& program, std::span<const KnownBug> bugs, Random& random);

}  // namespace warpsmith
