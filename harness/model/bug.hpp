// A bug: one root cause, however many samples show it.
#pragma once

#include <tuple>

#include "harness/model/evidence.hpp"
#include "harness/model/mark.hpp"
#include "harness/model/message.hpp"
#include "harness/model/novelty.hpp"
#include "harness/model/sample.hpp"

namespace warpsmith {

struct Tally {
  u64 count = 0;
  double repeat_seconds = 0;  ///< The core-seconds that its repeats have cost.
};

struct Bug {
  std::string id;       ///< The name of its folder. It never changes.
  Signature signature;  ///< Of its first sample, with the triggers and messages of the others.
  Tally tally{.count = 1};
  bool known = false;              ///< The user has given it as known.
  Sample report;                   ///< The sample that stands for it.
  FileSet samples;                 ///< The programs of other samples, by file name.
  std::vector<Evidence> evidence;  ///< Of the other samples that were reduced.

  std::string known_as;  ///< The id of the known finding that it was taken for.
  Mark mark;
  std::string title;          ///< The user's. Mostly empty.
  std::string public_report;  ///< The address of one that the user has matched it with.
  Novelty novelty;            ///< Set only in a list that is in reading order.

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
  /// Learns the triggers and messages of another finding with the same cause.
  void take_in(const Bug& other);
  /// Keeps the program, unless there are enough of this sort, such as "repeat".
  void keep_sample(std::string_view sort, const std::string& program);
};

inline constexpr u64 kSamplesKept = 4;

/// A bug that has shown once, with an id of its own.
Bug make_bug(Sample sample);

}  // namespace warpsmith
