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

/// Screens the source first, so that the GPU gets no kernel that could hang or fault by its own doing. The result has
/// no samples: the listener gets them.
CheckResult check_toolkits(const Lab& lab, const Case& subject, bool others_too, const CheckListener& listener);

/// The same, with another way to check the source with one toolkit.
CheckResult check_toolkits(const Lab& lab, const Case& subject, bool others_too, const CheckListener& listener,
                           const std::function<CheckResult(const Lab&)>& check_one);

}  // namespace warpsmith
