// What one made-up launch shows. Its data may be such as the kernel was never meant for, so blame needs more proof.
#pragma once

#include "harness/check/check.hpp"
#include "harness/check/level_builds.hpp"

namespace warpsmith {

/// Why the launch must not run on a GPU. Empty if the emulator has run it, and nothing objects.
std::string why_unfit(const Screening& screening);

struct LaunchVerdict {
  CheckResult result;
  /// The levels differ for a reason that may lie in the launch's data. It then says nothing of the compiler.
  bool set_aside = false;
};

/// The `screening` is the emulator's alone. The other tools are asked only if something differs.
LaunchVerdict judge_made_up(const LevelBuilds& builds, const Case& subject, Screening screening);

}  // namespace warpsmith
