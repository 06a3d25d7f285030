// Tries a stored sample on another toolkit or machine.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {

struct Replay {
  enum class Result : u8 {
    Remains,
    Fixed,   ///< It does not show, in a toolkit that is newer than the first that had it.
    Absent,  ///< It does not show, in an older toolkit or on another architecture.
    FailsOtherwise,
    NotTried,
  };
  Result result = Result::NotTried;
  /// How it fails here, or why it was not tried.
  std::string detail{};
  bool only_in_samples = false;  ///< It remains, though the report's kernel passes.
};

inline constexpr std::array<std::string_view, 5> kReplayNames{"remains", "fixed", "absent", "fails-otherwise",
                                                              "not-tried"};

/// Fixed or absent only if this lab can show the bug, and if its samples pass too. The emulator, for one, sees nothing
/// of what ptxas does.
Replay replay(const Lab& lab, const Bug& bug, const Trial& trial);

/// Under short limits of time. A compile that is merely slow then counts as a hang.
Replay replay_quickly(const Lab& lab, const Bug& bug);
/// Under the limits with which the bug was confirmed.
Replay replay_in_full(const Lab& lab, const Bug& bug);
/// One of those two, perhaps with a memory.
using Replayer = std::function<Replay(const Lab&, const Bug&)>;

/// Whether the lab's build of the compiler has the bug, with the flags and the architecture that it was found with.
Replay replay_on_build(const Lab& lab, const Bug& bug, const Replayer& replayer);

/// The same with the bug's own compiler and flags, where the user has not `given` others.
Replay replay_as_found(const Lab& lab, const LabOptions& given, const Bug& bug);

struct SampleTally {
  size_t built = 0;  ///< Those that this lab has the operations for.
  size_t failing = 0;
  size_t spoiled = 0;  ///< By the machine.
};

/// Tries the programs that the bug keeps besides its report.
SampleTally try_samples(const Lab& lab, const Bug& bug, const Trial& trial);

}  // namespace warpsmith
