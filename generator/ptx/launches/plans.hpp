// The plans that the search for a launch tries: the usual ones first, and then changes to the best.
#pragma once

#include "generator/core/random.hpp"
#include "generator/ptx/launches/trial.hpp"

namespace warpsmith::ptx {

class Planner {
 public:
  /// The facts and the hints must outlive it.
  Planner(const KernelFacts& facts, const LaunchHints& hints, u32 cluster_blocks);

  /// One block, tame data, and one value for all sizes.
  [[nodiscard]] Plan usual() const;
  /// The most likely first.
  [[nodiscard]] const std::vector<std::array<u32, 3>>& blocks() const { return blocks_; }
  [[nodiscard]] Plan with_integers(Plan plan, double value) const;
  /// So many blocks along each axis that the kernel asks about.
  [[nodiscard]] Plan with_blocks(Plan plan, u32 count) const;
  /// Each field that may be a pointer is one.
  [[nodiscard]] Plan with_more_pointers(Plan plan) const;
  /// With such data in the buffers and the plain values. `caution`, from 0 to kMostCaution, leaves out more and more of
  /// those that may steer the kernel.
  [[nodiscard]] Plan with_data(Plan plan, Filling filling, u32 caution) const;
  static constexpr u32 kMostCaution = 3;

  Plan changed(Plan plan, Random& random) const;
  /// How many things a change can choose from.
  [[nodiscard]] size_t knobs() const { return knobs_.size() + 2; }

 private:
  [[nodiscard]] double other_value(const Plan& plan, size_t field, Random& random) const;

  const KernelFacts& facts_;
  const LaunchHints& hints_;
  u32 cluster_blocks_;
  std::vector<std::array<u32, 3>> blocks_;
  std::vector<size_t> knobs_;  ///< The fields whose value or data the kernel reads.
};

}  // namespace warpsmith::ptx
