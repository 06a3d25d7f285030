#include "harness/triage/steer.hpp"

#include "generator/triggers/rarity.hpp"

namespace warpsmith {
namespace {

constexpr u64 kFreeRepeats = 3;

}  // namespace

void steer(Program& program, std::span<const KnownBug> bugs, Random& random) {
  for (const KnownBug& bug : bugs) {
    // A hang costs several times what any other repeat does.
    const bool hang = bug.failure.kind == Kind::KernelHang || bug.failure.kind == Kind::CompilerHang;
    const u64 pressure = bug.count * (hang ? 2 : 1);
    for (const std::string& trigger : bug.signature.triggers) {
      const bool common = is_common(trigger);
      // Hiding a common pair only weakens the optimizer's view. Removing every branch or add would gut the programs.
      if (common && !is_flow(trigger)) continue;
      const u64 least = common ? kCommonPercent : 1;
      const u64 exposed = std::max(100 * kFreeRepeats / std::max<u64>(pressure, 1), least);
      if (random.below(100) >= exposed) hide(program, trigger);
    }
  }
}

}  // namespace warpsmith
