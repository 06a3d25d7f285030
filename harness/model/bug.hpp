// A bug: one root cause, however many samples show it.
#pragma once

#include <tuple>

#include "generator/triggers/triggers.hpp"
#include "harness/model/mark.hpp"
#include "harness/model/message.hpp"
#include "harness/model/sample.hpp"

namespace warpsmith {

/// What tells a bug apart from others of its kind.
struct Signature {
  Traits traits;                      ///< Of the reduced program.
  Traits cures;                       ///< The triggers whose hiding makes the failure go.
  std::string anchor;                 ///< The rarest trait that takes part in a cure.
  bool fails_unoptimized = false;     ///< Also with the back end not optimizing, which puts the cause elsewhere.
  std::vector<std::string> triggers;  ///< The most telling cure of each reduced program in the group.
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

struct Tally {
  u64 count = 0;
  double repeat_seconds = 0;  ///< The core-seconds that its repeats have cost.
};

struct Bug {
  std::string id;  ///< The name of its folder. It never changes.
  Signature signature;
  Tally tally{.count = 1};
  bool known = false;  ///< The user has given it as known.
  Sample report;       ///< The sample that stands for it.
  FileSet samples;     ///< The programs of other samples, by file name.

  std::string known_as;  ///< The id of the known finding that it was taken for.
  Mark mark;
  std::string title;          ///< The user's. Mostly empty.
  std::string public_report;  ///< The address of one that the user has matched it with.

  [[nodiscard]] bool is_settled() const { return known || mark.settles(); }
  [[nodiscard]] bool is_new() const { return !is_settled() && !report.suspect_reference; }
  [[nodiscard]] bool awaits_triage() const { return !is_settled() && (!report.investigated() || report.held_up()); }
  /// Sorts new bugs first, then settled and then suspect ones, each by falling count.
  [[nodiscard]] auto rank() const {
    return std::tuple(report.suspect_reference && !mark.settles(), is_settled(), ~tally.count);
  }

  /// Takes a mark of this very finding, if it is later. A bug that is set apart from a known one is no longer known.
  void take_mark(const Mark& other);
  /// From a finding with the same cause. Another finding's verdict never replaces its own.
  void take_mark_of(const Bug& other);
  /// Keeps the program, unless there are enough of this sort, such as "repeat".
  void keep_sample(std::string_view sort, const std::string& program);
};

inline constexpr u64 kSamplesKept = 4;

/// A bug that has shown once, with an id of its own.
Bug make_bug(Sample sample, Signature signature = {});

}  // namespace warpsmith
