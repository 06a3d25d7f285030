// The signature of a failure.
#pragma once

#include <algorithm>
#include <vector>

#include "generator/core/trigger.hpp"
#include "harness/model/message.hpp"

namespace warpsmith {

/// What a reduced program has, and what makes its failure go.
struct Signature {
  Traits traits;                      ///< Of the reduced program.
  Triggers cures;                     ///< The triggers whose hiding makes the failure go.
  std::string anchor;                 ///< The rarest trait that takes part in a cure.
  bool fails_unoptimized = false;     ///< Also with the back end not optimizing, which puts the cause elsewhere.
  std::vector<Trigger> triggers;      ///< The most specific cure. A bug has that of each of its samples.
  std::vector<std::string> messages;  ///< Those of its crash, besides the report's; or where the compiler hangs.

  [[nodiscard]] bool has_message(const std::string& message) const {
    return std::ranges::count(messages, message) != 0;
  }
  [[nodiscard]] bool hangs_in(const std::string& place) const {
    return std::ranges::any_of(messages, [&](const std::string& own) { return hang_in_one_place(own, place); });
  }
  void add_message(const std::string& message) {
    if (!message.empty() && !has_message(message)) messages.push_back(message);
  }
};

}  // namespace warpsmith
