// Tries a stored sample on another toolkit or machine.
#pragma once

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
};

inline constexpr std::array<std::string_view, 5> kReplayNames{"remains", "fixed", "absent", "fails-otherwise",
                                                              "not-tried"};

/// Fixed or absent only if this lab can show the bug: the emulator, for one, sees nothing of what ptxas does.
Replay replay(const Lab& lab, const Sample& sample, const Trial& trial);

/// The same with the sample's own compiler and flags, where the user has not `given` others.
Replay replay_as_found(const Lab& lab, const LabOptions& given, const Sample& sample);

}  // namespace warpsmith
