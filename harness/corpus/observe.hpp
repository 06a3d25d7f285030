// Tests cases and gathers the output features of their builds on the way.
#pragma once

#include "harness/feedback/features.hpp"
#include "harness/lab/lab.hpp"

namespace warpsmith {

/// For each case of the unit. A kernel has the same features alone as among others, as far as NVRTC is
/// deterministic.
std::vector<OutputFeatures> features_of(const Unit& unit, const Level& level, const Build& build);

struct Observation {
  Outcomes outcomes;
  std::vector<OutputFeatures> features;  ///< For each case, over all levels.
  std::vector<double> cpu_seconds;       ///< For each case, its share of the compiles by the length of its source.
  double scan_seconds = 0;
};

/// Lab::run, with features.
Observation observe(const Lab& lab, std::span<const Case* const> cases, std::span<const Level> levels,
                    const Trial& trial);

/// Builds the cases, and throws MachineError if one could not be, since its features would be lost.
Observation observe_built(const Lab& lab, std::span<const Case* const> cases, std::span<const Level> levels);

/// A set of features, in constant memory.
class FeatureSet {
 public:
  /// Whether it is new.
  bool insert(OutputFeature feature) {
    if (bits_[feature]) return false;
    bits_[feature] = true;
    ++size_;
    return true;
  }
  void insert(std::span<const OutputFeature> features) {
    for (const OutputFeature feature : features) insert(feature);
  }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  std::vector<bool> bits_ = std::vector<bool>(kOutputFeatureSpace);
  size_t size_ = 0;
};

}  // namespace warpsmith
