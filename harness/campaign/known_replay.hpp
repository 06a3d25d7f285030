// Replays the known bugs on a campaign's build, while the campaign already tests.
#pragma once

#include <atomic>

#include "harness/campaign/replay_cache.hpp"

namespace warpsmith {

inline constexpr const char* kReplayCacheFile = "replays.db";

/// By a bug's id.
using Replays = std::map<std::string, Replay>;

/// Known bugs for which the caller wants to know whether this very build has them.
struct Watch {
  std::vector<fs::path> findings{};
  std::set<std::string> met_with_this_build{};  ///< These remain, even if they are too flaky to show in a replay.
  fs::path cache{};                             ///< By default, one in the campaign's folder.
  /// Called once, when the replay has ended or was stopped. A bug whose turn has not come is left out.
  std::function<void(const Replays&)> tell{};
};

class KnownReplay {
 public:
  /// Only lists the findings. Throws UsageError if one of the `roots` is no folder.
  KnownReplay(const Lab& lab, std::span<const fs::path> roots, const Watch& watch, Announce announce);

  /// The bugs that still fail, each as it fails here. A bug that this build has fixed must not swallow a new one.
  std::vector<Bug> run(const fs::path& cache_file, const std::string& build);

  [[nodiscard]] size_t total() const { return folders_.size(); }
  [[nodiscard]] size_t done() const { return done_; }

 private:
  std::optional<Bug> try_given(const fs::path& folder, ReplayCache& cache);
  std::optional<Bug> try_watched(const fs::path& folder, ReplayCache& cache);

  const Lab& lab_;
  const Watch& watch_;
  Announce announce_;
  std::vector<fs::path> folders_;    ///< The watched ones first.
  std::set<fs::path> of_histories_;  ///< Their builds may share a version, so that says nothing of this one.
  std::atomic<size_t> done_ = 0;
  std::mutex mutex_;
  Replays replays_;
};

/// The findings under the folders that still fail in this lab, for a caller that has no campaign.
std::vector<Bug> load_known(const Lab& lab, std::span<const fs::path> roots, const Announce& announce);

}  // namespace warpsmith
