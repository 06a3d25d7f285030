#include "harness/bugs/known.hpp"

#include <fmt/format.h>

#include "harness/bugs/bug_files.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith {
namespace {

bool still_fails(const Lab& lab, Sample& sample) {
  if (sample.setup.toolkit == lab.toolkit().version && sample.setup.target == lab.target().name()) return true;
  const Replay replayed = replay(lab, sample, quick_trial(sample.failure, nullptr));
  if (replayed.result != Replay::Result::Remains) return false;
  if (!goes_by_message(sample.failure.kind) || replayed.detail == sample.failure.detail) return true;
  // It crashes at another address here. That is what repeats are known by, and it is this toolkit's.
  std::optional<Sample> here =
      confirm(lab, sample.subject, {sample.failure.kind, sample.failure.level, replayed.detail});
  if (!here) return false;
  sample.failure = here->failure;
  sample.setup = here->setup;
  sample.options = here->options;
  sample.log = here->log;
  return true;
}

}  // namespace

std::vector<Bug> load_known(const Lab& lab, std::span<const fs::path> roots, const Announce& announce) {
  std::vector<Bug> known;
  size_t absent = 0;
  for (const fs::path& root : roots) {
    const std::vector<fs::path> folders = finding_folders(root);
    if (folders.empty()) announce("there is no finding under " + root.string());
    for (const fs::path& folder : folders) {
      Bug bug = load_bug(folder);
      if (still_fails(lab, bug.report)) {
        known.push_back(std::move(bug));
      } else {
        ++absent;
      }
    }
  }
  if (absent != 0)
    announce(
        fmt::format("{} of the {} known bugs do not show with this toolkit and target", absent, absent + known.size()));
  return known;
}

}  // namespace warpsmith
