#include "harness/triage/steer.hpp"

#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

constexpr u64 kFreeRepeats = 3;
/// An earlier campaign may have been far longer.
constexpr u64 kMostEarlier = 12;
/// An operation that more programs have is in many findings by chance.
constexpr u32 kMostSharedPercent = 30;

u64 cost_of_repeat(Kind kind, u64 count) {
  if (ends_executor(kind)) return 8;
  // A unit that does not build is split until the rest of it does.
  if (is_compile_time(kind)) return 4;
  // A wrong result is cheap, but one cause can hit a program in a hundred.
  return std::max<u64>(count / 2, 1);
}

/// One fault in how a compiler treats an operation gives a finding for each other operation that it meets. So an
/// operation that many findings have in their pairs becomes rare.
std::vector<Trigger> shared_by_many(std::span<const KnownBug> bugs, Random& random) {
  std::map<std::string, u64> findings;
  for (const KnownBug& bug : bugs) {
    if (bug.count == 0) continue;
    Traits own;
    for (const Trigger& trigger : bug.evidence[0].signature.triggers) {
      if (trigger.is_pair()) own.insert({trigger.first, trigger.second});
    }
    for (const std::string& trait : own) ++findings[trait];
  }
  std::vector<Trigger> avoided;
  for (const auto& [trait, count] : findings) {
    const u64 exposed = std::max<u64>(100 * kFreeRepeats * kFreeRepeats / (count * count), 10);
    if (count > kFreeRepeats && about(trait).percent <= kMostSharedPercent && random.below(100) >= exposed)
      avoided.emplace_back(trait);
  }
  return avoided;
}

}  // namespace

std::vector<Trigger> triggers_to_avoid(std::span<const KnownBug> bugs, Random& random) {
  std::vector<Trigger> avoided = shared_by_many(bugs, random);
  for (const KnownBug& bug : bugs) {
    const u64 count = bug.count + std::min(bug.earlier, kMostEarlier);
    const u64 pressure = count * cost_of_repeat(bug.failure().kind, count) * (bug.settled ? kFreeRepeats : 1);
    if (pressure <= kFreeRepeats) continue;
    std::vector<Trigger> triggers;
    for (const Evidence& one : bug.evidence) std::ranges::copy(one.signature.triggers, std::back_inserter(triggers));
    for (const Trigger& trigger : triggers) {
      const bool common = about(trigger).common();
      // Hiding a common pair only weakens the optimizer's view. Removing every branch or add would gut the programs.
      if (common && !trigger.is_pair()) continue;
      const u64 least = common ? 50 : 1;
      const u64 exposed = std::max(100 * kFreeRepeats / pressure, least);
      if (random.below(100) >= exposed) avoided.push_back(trigger);
    }
  }
  return avoided;
}

}  // namespace warpsmith
