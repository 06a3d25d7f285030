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

  void add_message(const std::string& message) {
    if (!message.empty() && std::ranges::count(messages, message) == 0) messages.push_back(message);
  }
  /// Adds the triggers and messages of another sample of the bug. Its cures stay out: two bugs could else be joined
  /// through a third program.
  void take_in(const Signature& other) {
    for (const Trigger& trigger : other.triggers) {
      if (std::ranges::count(triggers, trigger) == 0) triggers.push_back(trigger);
    }
    for (const std::string& message : other.messages) add_message(message);
  }
};

}  // namespace warpsmith
