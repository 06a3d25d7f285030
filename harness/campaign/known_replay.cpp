#include "harness/campaign/known_replay.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/known.hpp"
#include "harness/campaign/folder.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

KnownReplay::KnownReplay(const Lab& lab, std::span<const fs::path> roots, const Watch& watch, Announce announce)
    : lab_(lab), watch_(watch), announce_(std::move(announce)), folders_(watch.findings) {
  for (const fs::path& root : roots) {
    const std::vector<fs::path> found = finding_folders(root);
    if (found.empty()) announce_("there is no finding under " + root.string());
    folders_.insert(folders_.end(), found.begin(), found.end());
    if (fs::exists(root / kHistoryFile) || fs::exists(root / ".." / kHistoryFile))
      of_histories_.insert(found.begin(), found.end());
  }
}

std::optional<Bug> KnownReplay::try_given(const fs::path& folder, ReplayCache& cache) {
  Bug bug = load_steadily(folder);
  const Lab own = lab_.for_source(*bug.report.subject.format);
  auto replayer = [&](const Lab& lab, const Bug& one) { return cache.replay(lab, one, false); };
  const bool needs_no_try = !of_histories_.contains(folder) && found_with_these_versions(own, bug);
  if (!needs_no_try && !still_fails(own, bug, replayer)) return std::nullopt;
  learn_place_of_hang(own, bug);
  return bug;
}

std::optional<Bug> KnownReplay::try_watched(const fs::path& folder, ReplayCache& cache) {
  const std::string id = folder.filename();
  auto note = [&](Replay replay) {
    const std::scoped_lock lock(mutex_);
    replays_[id] = std::move(replay);
  };
  Bug bug;
  try {
    bug = load_steadily(folder);
  } catch (const UsageError& error) {
    announce_("skipped: " + printable(error.what(), 1000));
    note({Replay::Result::NotTried, "its folder cannot be read"});
    return std::nullopt;
  }
  bug.id = id;
  const Lab own = lab_.for_source(*bug.report.subject.format);
  auto replayer = [&](const Lab& lab, const Bug& one) { return cache.replay(lab, one, true); };
  const bool met = watch_.met_with_this_build.contains(id);
  note(met ? Replay{Replay::Result::Remains} : replay_on_build(own, bug, replayer));
  // A crash may be at another address than in the build that has found it.
  const bool needs_no_try = met && !goes_by_message(bug.report.failure.kind);
  if (!needs_no_try && !still_fails(own, bug, replayer) && !met) return std::nullopt;
  learn_place_of_hang(own, bug);
  return bug;
}

std::vector<Bug> KnownReplay::run(const fs::path& cache_file, const std::string& build) {
  if (folders_.empty()) return {};
  ReplayCache cache(watch_.cache.empty() ? cache_file : watch_.cache, build);
  std::vector<std::optional<Bug>> failing(folders_.size());
  std::exception_ptr stop;
  try {
    parallel_for(folders_.size(), lab_.cores().count(), [&](size_t i) {
      if (lab_.sandbox().cancelled()) throw Cancelled();
      failing[i] = i < watch_.findings.size() ? try_watched(folders_[i], cache) : try_given(folders_[i], cache);
      ++done_;
    });
  } catch (...) {
    stop = std::current_exception();
  }
  if (watch_.tell) watch_.tell(replays_);
  if (stop) std::rethrow_exception(stop);

  std::vector<Bug> known;
  for (std::optional<Bug>& bug : failing) {
    if (bug) known.push_back(std::move(*bug));
  }
  if (const size_t absent = total() - known.size(); absent != 0)
    announce_(fmt::format("known bugs that do not show with this toolkit and target: {} of {}", absent, total()));
  return known;
}

std::vector<Bug> load_known(const Lab& lab, std::span<const fs::path> roots, const Announce& announce) {
  const TemporaryFolder scratch;
  const Watch none;
  return KnownReplay(lab, roots, none, announce).run(scratch.path() / kReplayCacheFile, "");
}

}  // namespace warpsmith
