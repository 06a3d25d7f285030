#include "generator/ptx/launches/launches.hpp"

#include <set>

#include "generator/ptx/form/text.hpp"
#include "generator/ptx/launches/plans.hpp"

namespace warpsmith::ptx {
namespace {

/// More output than this makes a launch no better.
constexpr size_t kEnoughOutput = 2048;
/// The search is short once a launch runs so many of a hundred instructions.
constexpr u32 kGoodPercent = 85;
constexpr size_t kMostChanges = 1500;
constexpr u64 kLeastSteps = 2'000'000;

class LaunchSearch {
 public:
  LaunchSearch(Image& image, const KernelFacts& facts, const LaunchHints& hints, u32 cluster_blocks)
      : hints_(hints), planner_(facts, hints, cluster_blocks), trials_(image, facts, hints), best_{planner_.usual()} {}

  MadeLaunches run() {
    try_usual_plans();
    try_changes();
    if (!best_.sound()) return {.obstacle = lack_.empty() ? best_.obstacle : lack_};
    return choose();
  }

 private:
  static auto merit(const Tried& tried) {
    // A run that was cut short has covered much, and yet is far from a launch.
    const bool near = tried.end != Tried::End::TooLong && !tried.made.coverage.ran.empty();
    return std::tuple(tried.sound(), near, tried.made.coverage.run(),
                      std::bit_width(std::min(tried.changed_bytes, kEnoughOutput)), tried.made.launch.blocks() > 1);
  }

  [[nodiscard]] bool has_steps() const { return trials_.spent() < hints_.steps; }
  [[nodiscard]] bool is_complete() const {
    return best_.sound() && best_.made.coverage.run() == best_.made.coverage.all();
  }

  [[nodiscard]] u64 most_steps() const {
    return best_.sound() ? std::max(kLeastSteps, std::min(6 * best_.made.steps, hints_.steps / 2))
                         : hints_.steps / (too_long_ ? 12 : 3);
  }

  /// Whether the plan is the best so far, or runs an instruction that no other has.
  bool attempt(const Plan& plan) {
    if (!has_steps() || !tried_.insert(plan).second) return false;
    Tried tried = trials_.run(plan, most_steps());
    too_long_ = too_long_ || tried.end == Tried::End::TooLong;
    if (tried.end == Tried::End::Unsupported && lack_.empty()) lack_ = tried.obstacle;
    const u32 before = covered_.run();
    if (tried.sound()) covered_.add(tried.made.coverage);
    if (covered_.run() > before) useful_.push_back(tried);
    const bool better = merit(tried) > merit(best_) || tried_.size() == 1;
    // Among those that fail, the search wanders. Of equal launches it keeps the shorter.
    const bool as_good = merit(tried) == merit(best_) && (!tried.sound() || tried.made.steps < best_.made.steps);
    if (better || as_good) best_ = std::move(tried);
    return better || covered_.run() > before;
  }

  void try_usual_plans() {
    attempt(best_.plan);
    if (best_.end == Tried::End::BadAddress) attempt(planner_.with_more_pointers(best_.plan));
    const Plan usual = best_.plan;
    for (const double size : {16, 4, 256, 1}) {
      if (!best_.sound()) attempt(planner_.with_integers(usual, size));
    }
    for (const auto& block : planner_.blocks()) {
      Plan plan = best_.plan;
      plan.block = block;
      if (!best_.sound()) attempt(plan), attempt(planner_.with_integers(plan, 256));
    }
    for (const Filling filling : {Filling::Distinct, Filling::Few, Filling::Ascending, Filling::Positive}) {
      if (!best_.sound()) attempt(planner_.with_data(best_.plan, filling, 0));
    }
    // An odd size also runs what is left over by an unrolled loop.
    for (const double size : {23, 256, 263, 1024, 1031, 4096}) {
      if (!too_long_ && (!is_complete() || best_.changed_bytes < kEnoughOutput / 4))
        attempt(planner_.with_integers(best_.plan, size));
    }
    if (best_.sound() && best_.made.steps < kLeastSteps) attempt(planner_.with_blocks(best_.plan, 2));
  }

  void try_changes() {
    Random random(0);
    size_t in_vain = 0;
    for (size_t turn = 0; turn < kMostChanges && has_steps() && !is_complete(); ++turn) {
      const bool good = best_.sound() && best_.made.coverage.percent() >= kGoodPercent;
      if (in_vain > planner_.knobs() * (good ? 3 : 25) || (good && trials_.spent() > hints_.steps / 4)) return;
      Plan plan = planner_.changed(best_.plan, random);
      for (u32 more = 0; more < 3 && random.percent(30); ++more) plan = planner_.changed(std::move(plan), random);
      const size_t known = tried_.size();
      in_vain = attempt(plan) ? 0 : in_vain + (tried_.size() - known);
    }
  }

  MadeLaunches choose() {
    MadeLaunches made{.obstacle = lack_};
    auto take = [&](const Tried& tried) {
      made.coverage.add(tried.made.coverage);
      made.launches.push_back(tried.made);
    };
    take(best_);
    // Each launch will be emulated again, so a long or large one gets few variants.
    u64 cost = best_.made.steps + 1;
    for (const warpsmith::Argument& argument : best_.made.launch.arguments) cost += argument.bytes.size();
    const size_t most = std::min<size_t>(hints_.most_launches, 2 + (hints_.steps / 3 / cost));
    std::set<Plan> variants{best_.plan};
    for (const Filling filling :
         {Filling::Boundary, Filling::Signed, Filling::Bits, Filling::Special, Filling::Positive}) {
      for (u32 caution = 0; caution <= Planner::kMostCaution && made.launches.size() < most; ++caution) {
        const Plan plan = planner_.with_data(best_.plan, filling, caution);
        if (!variants.insert(plan).second) continue;
        if (Tried tried = trials_.run(plan, std::max(kLeastSteps, 2 * best_.made.steps)); tried.sound()) {
          tried.made.extreme = is_extreme(filling);
          tried.made.data = kFillingNames.at(static_cast<size_t>(filling));
          take(tried);
          break;
        }
      }
    }
    auto gain = [&](const Tried& tried) {
      InstructionCoverage both = made.coverage;
      both.add(tried.made.coverage);
      return both.run() - made.coverage.run();
    };
    while (made.launches.size() < std::min(hints_.most_launches, most + 1)) {
      const Tried& next = *std::ranges::max_element(useful_, {}, gain);
      if (gain(next) == 0) break;
      take(next);
    }
    return made;
  }

  const LaunchHints& hints_;
  Planner planner_;
  Trials trials_;
  Tried best_;
  std::set<Plan> tried_;
  std::vector<Tried> useful_;    ///< Each has added to the coverage.
  InstructionCoverage covered_;  ///< By all that were sound.
  bool too_long_ = false;        ///< Some run was.
  std::string lack_;             ///< The first thing that the emulator could not run.
};

}  // namespace

MadeLaunches make_launches(const Module& module, std::string_view kernel, const LaunchHints& hints) {
  try {
    Image image(module);
    const Routine& routine = kernel_named(image, kernel);
    const KernelFacts facts = facts_of(module, *routine.source, hints.parameters);
    return LaunchSearch(image, facts, hints, routine.cluster_blocks).run();
  } catch (const Unsupported& error) {
    return {.obstacle = std::string("the emulator lacks ") + error.what()};
  }
}

}  // namespace warpsmith::ptx
