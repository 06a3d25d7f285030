#include "harness/triage/steer.hpp"

#include <cmath>

#include "harness/languages/languages.hpp"

namespace warpsmith {
namespace {

constexpr u64 kFreeRepeats = 3;

u64 cost_of_repeat(Kind kind) {
  if (ends_executor(kind)) return 8;
  // A unit that does not build is split until the rest of it does.
  return is_compile_time(kind) ? 4 : 1;
}

}  // namespace

std::vector<Trigger> triggers_to_avoid(std::span<const KnownBug> bugs, Random& random) {
  std::vector<Trigger> avoided;
  for (const KnownBug& bug : bugs) {
    const u64 pressure = bug.count * cost_of_repeat(bug.failure.kind) * (bug.settled ? kFreeRepeats : 1);
    for (const Trigger& trigger : bug.signature.triggers) {
      const bool common = about(trigger).common();
      // Hiding a common pair only weakens the optimizer's view. Removing every branch or add would gut the programs.
      if (common && !trigger.is_pair()) continue;
      // A bug that one program in a hundred meets would still come every few seconds if this fell less steeply.
      const double share = std::pow(kFreeRepeats / static_cast<double>(std::max<u64>(pressure, 1)), 2);
      if (random.below(1000) >= std::max(1000 * share, common ? 500.0 : 5.0)) avoided.push_back(trigger);
    }
  }
  return avoided;
}

}  // namespace warpsmith
