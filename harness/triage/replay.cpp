#include "harness/triage/replay.hpp"

#include <fmt/format.h>

#include "harness/triage/reduction.hpp"

namespace warpsmith {
namespace {

bool can_show(Lab& lab, const Finding& finding) {
  const std::string& found_on = finding.versions.target;
  if (is_compile_time(finding.failure.kind) || lab.target_name() == found_on) return true;
  if (found_on == kPtxTarget) return lab.gpu() != nullptr;
  return found_on == "gpu" && lab.emulates() &&
         (finding.blame.stage == "NVVM" || finding.blame.stage.starts_with("front end"));
}

/// A crash is at another place in each version.
std::string_view without_address(std::string_view detail) { return detail.substr(0, detail.find("+0x")); }

}  // namespace

Replay replay(Lab& lab, const Finding& finding, const Trial& trial) {
  using enum Replay::Result;
  const Kind kind = finding.failure.kind;
  const Configuration& level = configuration(finding.failure.level);
  if (!can_show(lab, finding)) return {NotTried, fmt::format("it needs the {} target", finding.versions.target)};
  if (!lab.toolkit().accepts(level)) return {NotTried, "this toolkit has no level " + level.name};
  if (const auto lack = lab.lacks(finding.subject)) return {NotTried, *lack};
  for (unsigned tries = tries_for(finding); tries > 0; --tries) {
    const std::vector<Outcome> outcomes = lab.run(finding.subject, {&level, 1}, trial);
    const Verdict verdict = judge(finding.subject.expected, outcomes);
    const bool same_words =
        !goes_by_message(kind) || without_address(verdict.detail) == without_address(finding.failure.detail);
    if (verdict.kind == kind && same_words) return {Remains, verdict.detail};
    if (verdict.kind) return {FailsOtherwise, fmt::format("{} {}", name_of(*verdict.kind), verdict.detail)};
    if (verdict.incomplete) return {NotTried, outcomes[0].detail};
  }
  return {Absent};
}

}  // namespace warpsmith
