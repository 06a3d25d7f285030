// A campaign's bugs: it puts what triage finds into the set, the database and the findings' folders.
#pragma once

#include "harness/bugs/bug_index.hpp"
#include "harness/bugs/bug_set.hpp"
#include "harness/campaign/store.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/recognize.hpp"

namespace warpsmith {

/// Safe to use from many threads.
class CampaignBugs {
 public:
  /// Loads the campaign's findings.
  CampaignBugs(const Lab& lab, Store& store, Announce announce);

  /// Takes these as known. Call it before any triage.
  void adopt(std::vector<Bug> known);

  /// Triages the failure, and records the verdict. Charges its time to `spent`. Returns whether it is a new bug.
  bool triage(const RawFailure& raw, Meter& spent);

  /// Investigates one bug that has not been yet. False if there is none.
  bool investigate_next(Meter& spent);

  /// Brings the counts in the folders up to date.
  void save_counts();

  std::vector<KnownBug> known_bugs();
  /// The bugs that this campaign has met: in reading order.
  std::vector<Bug> met();
  /// How many of them are new: neither given as known nor suspect.
  size_t new_bugs();
  /// Those that this run still has to investigate.
  size_t uninvestigated();
  /// The findings whose folders could not be read. Nothing is known of them, and they stay as they are.
  [[nodiscard]] size_t unread() const { return unread_.size(); }
  /// The stored failures that the machine kept from being tried in this run.
  [[nodiscard]] u64 postponed() const { return postponed_; }

 private:
  void adopt_known(Bug known);
  /// Each step of reducing a fault costs a new executor, and of a crash a compile of its own. So those of one kind and
  /// message go one at a time, and those that wait are mostly repeats of the first.
  std::unique_lock<std::mutex> wait_for_turn(const Failure& failure);
  bool record(Bug found, const RawFailure& raw, double seconds);
  void count_repeat(Bug& bug, const RawFailure& raw, double seconds);
  enum class Part : u8 { Tally, Report };
  /// A folder that a newer warpsmith has written stays as it is. The bug is counted all the same.
  void save(const Bug& bug, Part changed);
  const OtherToolkits& others(const Lab& lab);

  const Lab& lab_;
  Store& store_;
  Announce announce_;
  std::mutex mutex_;
  std::map<std::pair<Kind, std::string>, std::mutex> turns_;
  BugSet bugs_;
  BugIndex known_;
  std::map<std::string, u64> earlier_;  ///< The stored counts of known bugs.
  std::set<std::string> unread_;
  std::deque<Bug*> to_investigate_;
  std::multiset<const Bug*> investigating_;
  std::set<const Bug*> stale_;  ///< Those whose folder lags behind.
  std::atomic<u64> postponed_ = 0;
  std::mutex others_mutex_;
  std::map<const Compiler*, OtherToolkits> others_;
};

}  // namespace warpsmith
