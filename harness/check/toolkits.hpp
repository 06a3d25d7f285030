// Checks one kernel with the chosen toolkit, and then with every other one that is installed.
#pragma once

#include "harness/check/check.hpp"

namespace warpsmith {

/// Told of results as they come.
struct CheckListener {
  Announce note;
  std::function<void(const Toolkit&, std::span<const Row> levels)> levels;
  /// Once for each kind of failure: toolkits that fail in one kind of way have one bug, and its blame lists them all.
  std::function<void(const Lab&, Sample)> found;
};

/// For a kernel whose user has given it no data.
struct MadeUpCheck {
  /// Whether some sizes and data suit the kernel, with the threads of the case's own launch.
  std::function<bool()> suits_same_threads;
  /// With one toolkit, under launches that are made up.
  std::function<CheckResult(const Lab&)> check;
};

/// Screens the source first, so that the GPU gets no kernel that could hang or fault by its own doing. `made_up`, if
/// there is one, follows the case's own launch once that has passed. The result has no samples: the listener gets them.
CheckResult check_toolkits(const Lab& lab, const Case& subject, bool others_too, const CheckListener& listener,
                           const MadeUpCheck* made_up = nullptr);

}  // namespace warpsmith
