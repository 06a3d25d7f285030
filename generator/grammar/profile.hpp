// What a user sets of the grammar: the size of programs, and how much of each feature and operation they hold.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "generator/program/feature.hpp"
#include "generator/program/spelling.hpp"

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
  bool mixed = true;  ///< It takes turns in the default mix.

  Profile() {
    for (size_t i = 0; i < kFeatureCount; ++i) features[i] = is_cpp(static_cast<Feature>(i)) ? 0 : kUsualWeight;
  }
  u32& weight(Feature feature) { return features[static_cast<size_t>(feature)]; }
};

const std::vector<Profile>& named_profiles();
const Profile* find_profile(std::string_view name);

/// The floating point whose results can still be foretold under a compiler's flags.
enum class Floats : u8 {
  All,
  Doubles,  ///< Subnormal floats may be flushed, their division may be approximate, and operations may be fused.
  None,
};

/// What the programs are generated for. Operations that need more are left out.
struct Platform {
  u32 arch = 90;
  u32 toolkit = 1300;
  Floats floats = Floats::All;
  std::vector<std::string> inexact{};  ///< Library functions that the compiler only approximates, such as "sqrtf".
  bool specific = false;               ///< The architecture has a suffix, as sm_90a does.
  bool clusters = true;                ///< The compiler can declare the cluster of a kernel.
  u32 standard = 0;                    ///< As in 17, if the user's flags fix it.
  bool generic_lambdas = true;

  [[nodiscard]] bool has(const Operation& op) const {
    return op.arch <= arch && (op.last_arch == 0 || arch <= op.last_arch) && (specific || !op.specific) &&
           op.toolkit <= toolkit && (clusters || op.scope != SyncScope::Cluster) && foretells(op);
  }
  /// The libraries' interfaces are those of CUDA 13.
  [[nodiscard]] bool has(const Spelling& s) const {
    return s.arch <= arch && (generic_lambdas || !s.generic) && (s.headers.empty() || toolkit >= 1300) &&
           (standard == 0 || standard >= (s.cpp20 ? 20 : 17));
  }
  [[nodiscard]] bool foretells(const Operation& op) const;
  [[nodiscard]] bool foretells(Scalar type) const;
};

}  // namespace warpsmith
