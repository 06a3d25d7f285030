// Tries a stored finding on another toolkit or machine.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

struct Replay {
  enum class Result : u8 { Remains, Absent, FailsOtherwise, NotTried };
  Result result = Result::NotTried;
  /// How it fails here, or why it was not tried.
  std::string detail{};
};
inline constexpr std::array<std::string_view, 4> kReplayNames{"remains", "absent", "fails-otherwise", "not-tried"};

/// Absent only if this lab can show the bug: the emulator, for one, sees nothing of what ptxas does.
Replay replay(Lab& lab, const Finding& finding, const Trial& trial);

}  // namespace warpsmith
