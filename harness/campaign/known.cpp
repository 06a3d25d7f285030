#include "harness/campaign/known.hpp"

#include <fmt/format.h>

#include "harness/triage/replay.hpp"

namespace warpsmith {
namespace {

bool still_fails(Lab& lab, Finding& finding) {
  if (finding.versions.toolkit == lab.toolkit().version && finding.versions.target == lab.target_name()) return true;
  const Replay replayed = replay(lab, finding, brisk_trial(finding.failure, nullptr));
  if (replayed.result != Replay::Result::Remains) return false;
  if (!goes_by_message(finding.failure.kind) || replayed.detail == finding.failure.detail) return true;
  // It crashes at another address here. That is what repeats are known by, and it is this toolkit's.
  std::optional<Finding> here =
      confirm(lab, finding.subject, {finding.failure.kind, finding.failure.level, replayed.detail});
  if (here)
    std::tie(finding.failure, finding.versions, finding.options, finding.log) =
        std::tie(here->failure, here->versions, here->options, here->log);
  return here.has_value();
}

}  // namespace

std::vector<Finding> load_known(Lab& lab, std::span<const fs::path> roots, const Announce& announce) {
  std::vector<Finding> known;
  size_t absent = 0;
  for (const fs::path& root : roots) {
    const std::vector<fs::path> folders = finding_folders(root);
    if (folders.empty()) announce("there is no finding under " + root.string());
    for (const fs::path& folder : folders) {
      Finding finding = load_finding(folder);
      if (still_fails(lab, finding)) {
        known.push_back(std::move(finding));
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
