// A campaign's distinct bugs, and the triage that takes each raw failure to one of them.
#pragma once

#include <deque>

#include "harness/campaign/known.hpp"
#include "harness/campaign/store.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/grouping.hpp"

namespace warpsmith {

/// Safe to use from many threads.
class BugList {
 public:
  /// Loads the campaign's findings, and those under `known` that still fail with the lab's toolkit.
  BugList(Lab& lab, Store& store, std::span<const fs::path> known, Announce announce);

  /// Confirms the failure, and counts it as a repeat or reduces it. Charges its time to `spent`.
  /// Returns whether it is a new bug.
  bool triage(const RawFailure& raw, Meter& spent);
  /// Investigates one bug that has not been yet. False if there is none.
  bool investigate_next(Meter& spent);
  /// Brings the counts in the folders up to date.
  void save_counts();

  std::vector<KnownBug> known_bugs();
  /// The bugs that this campaign has met: new ones first, then by count.
  std::vector<Finding> findings();
  /// How many of them are new: neither given as known nor suspect.
  size_t new_bugs();
  size_t uninvestigated();
  /// The stored failures that the machine kept from being tried in this run.
  [[nodiscard]] u64 postponed() const { return postponed_; }

 private:
  struct Entry {
    Finding finding;
    bool claimed = false;  ///< A thread is investigating it, or has done so.
    bool stale = false;    ///< Its folder lags behind.
  };

  void adopt_known(Finding finding);
  /// Both give a reduced finding with its signature; nothing if the failure is gone.
  std::optional<Finding> isolate(const RawFailure& raw, const Case& subject, Meter& meter);
  std::optional<Finding> isolate_in_unit(const RawFailure& raw, Meter& meter);
  bool file(Finding finding, const RawFailure& raw, Meter& meter);
  static void represent(Entry& entry, Finding& finding);
  void count_repeat(Entry& entry, const RawFailure& raw, double seconds);
  void save(Entry& entry);

  Lab& lab_;
  Store& store_;
  Announce announce_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::atomic<u64> postponed_ = 0;
  std::once_flag compilers_found_;
  Compilers compilers_;
};

}  // namespace warpsmith
