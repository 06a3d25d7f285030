// What a running campaign records. A batch is recorded together with its failures, features and corpus entries, and
// the end of a failure's triage is its bug's count: a campaign that is stopped at any moment loses and doubles nothing.
#pragma once

#include <mutex>

#include "harness/campaign/folder.hpp"
#include "harness/feedback/features.hpp"
#include "harness/support/parallel.hpp"

namespace warpsmith {

struct SeedRange {
  u64 first = 0;
  u64 count = 0;
};

/// By kind, such as kCoreSeconds, and name.
using Amounts = std::map<std::pair<std::string, std::string>, double>;

/// A corpus file that a campaign has written itself, and so may replace.
struct OwnEntry {
  std::string name;
  u64 features = 0;  ///< That it was the first to have.
  u64 bytes = 0;
};

struct Batch {
  SeedRange seeds;
  u64 invalid = 0;
  u64 incomplete = 0;
  u64 statements = 0;  ///< Of the programs that were tried in full.
  std::vector<RawFailure> failures{};
  OutputFeatures features{};           ///< The new ones.
  std::vector<std::string> entries{};  ///< The names of corpus files that are written already.
  Amounts amounts{};
  Amounts coverage{};                  ///< Thousands of counts. They are stored only every few seconds.
  std::vector<OwnEntry> own{};         ///< Those of the entries that are new programs.
  FileSet files{};                     ///< Theirs, until they are written.
  std::vector<std::string> removed{};  ///< Corpus files that are gone.
};

/// The text of each program whose failure waits for triage.
std::vector<std::string> waiting_programs(Database& db);

/// Safe to use from many threads.
class Store {
 public:
  /// Opens or creates the campaign, and locks it. Throws UsageError if another process has it.
  explicit Store(const fs::path& folder);

  [[nodiscard]] fs::path crashes() const { return folder_ / "crashes"; }
  [[nodiscard]] fs::path corpus() const { return folder_ / "corpus"; }

  /// Stores the value if the setting is new, and returns what is stored.
  std::string remember(const std::string& setting, const std::string& value);

  void set(const std::string& setting, const std::string& value);

  /// The next seeds from `from` on that are neither done nor claimed: at most `count`.
  SeedRange claim(u64 from, u64 count);
  void finish(const Batch& batch);
  void add(const Amounts& amounts);
  Totals totals();

  /// In the order in which they came.
  std::vector<std::string> corpus_entries();
  std::vector<OwnEntry> own_entries();
  void each_feature(const std::function<void(OutputFeature)>& visit);

  /// The oldest failure that no thread has taken.
  std::optional<RawFailure> take();
  /// Ends a failure's triage. An empty `bug` dismisses it.
  Tally settle(i64 failure, const std::string& bug, double repeat_seconds);
  Tally tally(const std::string& bug);
  /// Counts a finding of which the database knows nothing, as often as its folder says.
  void adopt(const Bug& bug);
  /// The ids that have a tally.
  std::vector<std::string> bugs();

 private:
  void revise_run(const Amounts& amounts);
  void add_amounts(const Amounts& amounts);
  /// Returns 1 if the corpus had it.
  u64 forget_entry(const std::string& name);

  fs::path folder_;
  FileDescriptor lock_;
  std::mutex mutex_;
  Database db_;
  Totals totals_;
  std::map<u64, u64> claimed_;  ///< From first to end, with the seeds that are done.
  i64 last_taken_ = 0;

  i64 run_;
  double started_;  ///< In seconds of Unix time. Later times add `clock_`, so they never go back.
  Stopwatch clock_;
  double next_moment_ = 0;
  Amounts unsaved_coverage_;
  double next_coverage_ = 0;
};

}  // namespace warpsmith
