#include "harness/campaign/level_turns.hpp"

#include "harness/lab/offer.hpp"

namespace warpsmith {
namespace {

/// A third level adds half to a batch's time, and few bugs need it. docs/performance.md has the figures.
constexpr size_t kRoundsForThirdLevel = 3;

std::vector<std::string> turn_names(const Levels& rotation) {
  std::vector<std::string> names(kRoundsForThirdLevel * rotation.size());
  std::ranges::transform(rotation, names.begin(), &Level::name);
  return names;
}

}  // namespace

LevelTurns::LevelTurns(const Lab& lab, bool guided)
    : lab_(lab), guided_(guided), rotation_(third_levels(lab)), names_(turn_names(rotation_)), schedule_(names_) {}

Levels LevelTurns::pick(u64 round) {
  Levels levels = usual_levels(lab_);
  if (rotation_.empty()) return levels;
  Random random(round);
  const size_t in_order =
      (round % kRoundsForThirdLevel * rotation_.size()) + (round / kRoundsForThirdLevel % rotation_.size());
  if (const size_t turn = guided_ ? schedule_.pick(random) : in_order; turn < rotation_.size())
    levels.push_back(rotation_[turn]);
  return levels;
}

void LevelTurns::credit_batch(const Levels& levels, double programs, double seconds) {
  const bool has_third = std::ranges::count(names_, levels.back().name) != 0;
  schedule_.credit(has_third ? levels.back().name : "", {.programs = programs, .seconds = seconds});
}

}  // namespace warpsmith
