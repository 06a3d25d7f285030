// A campaign's folder and database. A batch and its failures are recorded together, and so are the end of a
// failure's triage and its bug's count: a campaign that is stopped at any moment loses and doubles nothing.
#pragma once

#include <mutex>

#include "harness/campaign/database.hpp"
#include "harness/triage/finding.hpp"

namespace warpsmith {

inline constexpr i64 kCampaignFormat = 1;

struct Totals {
  u64 programs = 0;  ///< Seeds that are done, with the invalid ones.
  u64 invalid = 0;
  u64 incomplete = 0;  ///< Programs that the machine kept from being tried in full.
  u64 failures = 0;
  u64 dismissed = 0;  ///< Failures that could not be shown again.
  double seconds = 0;
};

struct SeedRange {
  u64 first = 0;
  u64 count = 0;
};

/// A failure that waits for triage.
struct RawFailure {
  i64 id = 0;
  Failure failure;
  std::vector<std::string> unit;  ///< The text of each program that was in the compile.
  size_t focus = 0;               ///< The one that failed.
};

struct Tally {
  u64 count = 0;
  double repeat_seconds = 0;
};

/// Safe to use from many threads.
class Store {
 public:
  /// Opens or creates the campaign, and locks it. Throws UsageError if another process has it.
  explicit Store(const fs::path& folder);

  [[nodiscard]] fs::path crashes() const { return folder_ / "crashes"; }

  /// Stores the value if the setting is new, and returns what is stored.
  std::string remember(const std::string& setting, const std::string& value);

  /// The next seeds from `from` on that are neither done nor claimed: at most `count`.
  SeedRange claim(u64 from, u64 count);
  void finish(SeedRange seeds, const Totals& added, std::span<const RawFailure> failures);
  void add_seconds(double seconds);
  Totals totals();

  /// The oldest failure that no thread has taken.
  std::optional<RawFailure> take();
  /// With the failures that are being worked on.
  u64 waiting();
  /// Ends a failure's triage. An empty `bug` dismisses it.
  Tally settle(i64 failure, const std::string& bug, double repeat_seconds);
  Tally tally(const std::string& bug);

 private:
  void open_schema();
  Tally tally_of(const std::string& bug);

  fs::path folder_;
  FileDescriptor lock_;
  std::mutex mutex_;
  Database db_;
  std::map<u64, u64> claimed_;  ///< From first to end, with the seeds that are done.
  i64 last_taken_ = 0;
};

}  // namespace warpsmith
