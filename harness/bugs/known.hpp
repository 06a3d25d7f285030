// The findings that a user gives as known.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith {

/// Whether the finding was made with the versions and the target of this lab.
bool found_with_these_versions(const Lab& lab, const Bug& bug);

/// Whether the bug fails in this lab in any way, and so may be taken to explain a failure.
bool still_fails(const Lab& lab, Bug& bug, const Replayer& replayer);

/// Each toolkit hangs at addresses of its own, and earlier releases stored none.
void learn_place_of_hang(const Lab& lab, Bug& bug);

}  // namespace warpsmith
