// One program's draw from a profile: which features and operations it has, and how often it uses each.
#pragma once

#include "generator/core/random.hpp"
#include "generator/cuda/grammar/profile.hpp"
#include "generator/cuda/program/operation.hpp"

namespace warpsmith {

/// Operations to choose from.
struct Menu {
  std::vector<const Operation*> rows;
  std::vector<u32> weights;

  [[nodiscard]] bool empty() const { return rows.empty(); }
  const Operation& pick(Random& random) const { return *rows[random.weighted(weights)]; }

  template <class Test>
  [[nodiscard]] Menu where(const Test& test) const {
    Menu result;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (test(*rows[i])) result.add(*rows[i], weights[i]);
    }
    return result;
  }

  void add(const Operation& op, u32 weight) {
    rows.push_back(&op);
    weights.push_back(weight);
  }
};

class Policy {
 public:
  Policy(const Profile& profile, const Platform& platform, Random& random);

  /// Zero where the feature is off; otherwise about 1 to 4.
  [[nodiscard]] u32 operator[](Feature feature) const { return strength_[static_cast<size_t>(feature)]; }
  [[nodiscard]] bool has(Feature feature) const { return (*this)[feature] != 0; }
  [[nodiscard]] bool has(Scalar type) const;

  /// The pure operations that give this type or its twin of the other signedness.
  [[nodiscard]] const Menu& giving(Scalar type) const { return pure_[static_cast<size_t>(as_unsigned(type))]; }
  [[nodiscard]] const Menu& effects() const { return effects_; }
  /// The operations with an array among their operands, and the aligned ones. One that the profile names is among
  /// them even if its feature is off.
  [[nodiscard]] const Menu& on_arrays() const { return on_arrays_; }
  [[nodiscard]] bool names_array_row() const { return names_array_row_; }
  /// The copies, signals and waits. A production needs those of other features than its own too.
  [[nodiscard]] const Menu& syncs() const { return syncs_; }
  /// Whether it has one of the features for the instructions of recent GPUs.
  [[nodiscard]] bool has_hardware() const;

  /// A type for a variable or an intermediate value. Never bool or approximate.
  Scalar any_type(Random& random) const;
  Scalar integer_type(Random& random, u32 widest = 128) const;

 private:
  void draw_whole_statements(const Profile& profile, const Platform& platform, Random& random);
  void draw_operations(const Profile& profile, const Platform& platform, Random& random);

  std::array<u32, kFeatureCount> strength_{};
  std::array<u32, kScalars.size()> types_{};
  std::array<Menu, kScalars.size()> pure_;
  Menu effects_;
  Menu on_arrays_;
  Menu syncs_;
  bool names_array_row_ = false;
};

}  // namespace warpsmith
