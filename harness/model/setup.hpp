// What a failure was seen with: compiler, architecture and target.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/model/arch.hpp"

namespace warpsmith {

/// What a target can show. Code outside targets/ asks this, and never which target it has.
struct Abilities {
  bool runs_kernels = false;
  bool sees_front_end = false;  ///< It runs what the compiler made, so wrong PTX shows.
  bool sees_back_end = false;   ///< It runs machine code, so it is bound to one architecture.

  [[nodiscard]] constexpr bool stops_at_ptx() const { return sees_front_end && !sees_back_end; }
};

struct TargetKind {
  std::string_view name;
  Abilities abilities;
};

inline constexpr TargetKind kGpuTarget{"gpu", {true, true, true}};
inline constexpr TargetKind kEmulatorTarget{"ptx", {true, true, false}};
inline constexpr TargetKind kHostTarget{"host", {true, false, false}};
inline constexpr TargetKind kCompileTarget{"compile", {}};
inline constexpr std::array kTargetKinds{kGpuTarget, kEmulatorTarget, kHostTarget, kCompileTarget};

/// Of a target whose name was stored.
constexpr Abilities abilities_of(std::string_view target) {
  for (const TargetKind& kind : kTargetKinds) {
    if (kind.name == target) return kind.abilities;
  }
  return {};
}

inline constexpr const char* kDefaultCompiler = "nvrtc";

struct Setup {
  std::string warpsmith;
  std::string toolkit;  ///< The version of CUDA.
  std::string target;
  Arch arch{};
  std::string gpu{};
  std::string driver{};
  std::string compiler = kDefaultCompiler;
  std::string compiler_version{};    ///< Of a compiler that is no part of the toolkit.
  std::vector<std::string> flags{};  ///< The user's.
  std::string ptxas{};               ///< The version of the one that stood in for the toolkit's.

  [[nodiscard]] const std::string& front_end_version() const {
    return compiler_version.empty() ? toolkit : compiler_version;
  }
  [[nodiscard]] const std::string& back_end_version() const { return ptxas.empty() ? toolkit : ptxas; }
};

}  // namespace warpsmith
