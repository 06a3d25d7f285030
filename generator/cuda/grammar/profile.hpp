// What a user sets of the grammar: the size of programs, and how much of each feature and operation they hold.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "generator/cuda/program/feature.hpp"
#include "generator/cuda/program/spelling.hpp"

namespace warpsmith {

/// Weights are in percent of the usual. Zero turns a thing off.
inline constexpr u32 kUsualWeight = 100;

struct Profile {
  std::string name = "swarm";
  /// About how many a kernel has. About half of them set the variables up and write them out.
  u32 statements = 30;
  u32 input_sets = 2;
  std::array<u32, kFeatureCount> features{};
  /// By an operation's name or family.
  std::map<std::string, u32, std::less<>> operations;
  u32 turns = 1;  ///< In the default mix.

  Profile() {
    for (size_t i = 0; i < kFeatureCount; ++i) features[i] = is_cpp(static_cast<Feature>(i)) ? 0 : kUsualWeight;
  }
  u32& weight(Feature feature) { return features[static_cast<size_t>(feature)]; }
};

const std::vector<Profile>& named_profiles();
const Profile* find_profile(std::string_view name);

/// Whether the result is still exact, or within its bound, under the platform's flags. That takes a program with the
/// rules for them.
bool foretells(const Platform& platform, const Operation& op);
bool foretells(const Platform& platform, Scalar type);
/// The same for an expression of a program with any rules.
bool foretells(const Platform& platform, FloatRules rules, const Expr& e);
bool offers(const Platform& platform, const Operation& op);
bool offers(const Platform& platform, const Spelling& spelling);

}  // namespace warpsmith
