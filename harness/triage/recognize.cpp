#include "harness/triage/recognize.hpp"

#include "generator/triggers/rarity.hpp"
#include "harness/triage/same_bug.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

std::optional<Case> hidden(Program program, const std::string& trigger) {
  return hide(program, trigger) ? try_case(std::move(program)) : std::nullopt;
}

}  // namespace

std::optional<size_t> recognize(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, Meter* meter) {
  std::vector<std::pair<u32, size_t>> suspects;
  std::vector<Case> cases;
  for (size_t i = 0; i < bugs.size(); ++i) {
    const KnownBug& bug = bugs[i];
    if (known_by_message(failure) && bug.failure.kind == failure.kind && bug.failure.detail == failure.detail) return i;
    if (known_by_message(failure) || !subject.program) continue;
    for (const std::string& trigger : bug.signature.triggers) {
      if (!shows_as(failure.kind, bug.failure.kind, trigger)) continue;
      if (auto variant = !is_common(trigger) ? hidden(*subject.program, trigger) : std::nullopt) {
        suspects.emplace_back(percent_with(trigger), i);
        cases.push_back(std::move(*variant));
      }
    }
  }
  const std::vector<bool> gone = cured(lab, cases, failure, 1, meter);
  std::optional<std::pair<u32, size_t>> rarest;
  for (size_t i = 0; i < suspects.size(); ++i) {
    if (gone[i] && (!rarest || suspects[i] < *rarest)) rarest = suspects[i];
  }
  return rarest ? std::optional(rarest->second) : std::nullopt;
}

}  // namespace warpsmith
