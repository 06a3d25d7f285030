#include "harness/triage/replay.hpp"

namespace warpsmith {
namespace {

bool can_show(const Lab& lab, const Sample& sample) {
  if (is_compile_time(sample.failure.kind) || lab.target().name() == sample.setup.target) return true;
  const Abilities finder = abilities_of(sample.setup.target);
  return finder.sees_front_end && lab.can().sees_front_end && (lab.can().sees_back_end || sample.blame.shows_in_ptx());
}

/// A crash is at another place in each version.
std::string_view without_address(std::string_view detail) { return detail.substr(0, detail.find("+0x")); }

bool is_later_version(const Lab& lab, const Sample& sample) {
  const std::string& first_bad = sample.blame.first_bad.empty() ? sample.setup.toolkit : sample.blame.first_bad;
  return lab.arch() == sample.setup.arch && version_parts(lab.toolkit().version) > version_parts(first_bad);
}

}  // namespace

Replay replay(const Lab& lab, const Sample& sample, const Trial& trial) {
  using enum Replay::Result;
  const Kind kind = sample.failure.kind;
  const Level* level = lab.compiler().find_level(sample.failure.level);
  if (!can_show(lab, sample)) return {NotTried, fmt::format("it needs the {} target", sample.setup.target)};
  if (level == nullptr || !lab.toolkit().has(*level))
    return {NotTried, "this toolkit has no level " + sample.failure.level};
  if (const auto lack = lab.lacks(sample.subject)) return {NotTried, *lack};
  for (unsigned tries = sample.tries_needed(); tries > 0; --tries) {
    const Outcome outcome = lab.run(sample.subject, *level, trial);
    const Verdict verdict = judge(sample.subject.expected, {&outcome, 1});
    const bool same_words =
        !goes_by_message(kind) || without_address(verdict.detail) == without_address(sample.failure.detail);
    if (verdict.kind == kind && same_words) return {Remains, verdict.detail};
    if (verdict.kind) return {FailsOtherwise, fmt::format("{} {}", name_of(*verdict.kind), verdict.detail)};
    if (verdict.incomplete) return {NotTried, outcome.reason()};
  }
  return {is_later_version(lab, sample) ? Fixed : Absent};
}

}  // namespace warpsmith
