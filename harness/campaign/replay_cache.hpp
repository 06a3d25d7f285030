// Remembers what known bugs do on the last few builds, so that each is replayed once. It may be deleted at any time.
#pragma once

#include "harness/campaign/database.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith {

/// Safe to use from many threads.
class ReplayCache {
 public:
  /// A file that is damaged, or of another version, is started anew.
  ReplayCache(const fs::path& file, std::string build);

  /// As replay_in_full if `thorough`, and else as replay_quickly.
  Replay replay(const Lab& lab, const Bug& bug, bool thorough);

 private:
  void open(const fs::path& file);

  std::string build_;
  std::mutex mutex_;
  std::optional<Database> db_;
  std::map<u64, Replay> results_;
};

}  // namespace warpsmith
