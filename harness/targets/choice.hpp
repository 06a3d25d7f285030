// Chooses the target that the user has asked for.
#pragma once

#include <memory>

#include "harness/targets/target.hpp"

namespace warpsmith {

inline constexpr const char* kAutoTarget = "auto";

struct TargetChoice {
  std::shared_ptr<Target> target;
  std::string why_no_gpu{};  ///< Not empty: the emulator stands in for the GPU that `auto` would take.
};

/// Throws UsageError for a name that is no target's, or a `host_compiler` with a target that has no use for it.
void check_target_name(const std::string& name, const std::string& host_compiler);

/// `arch` is what it must run, if the user has said so. Throws MachineError if it cannot run here.
TargetChoice choose_target(Sandbox& sandbox, const std::string& name, std::optional<Arch> arch,
                           const std::string& host_compiler);

/// Throws MachineError if one of its GPUs is shared through MPS.
void refuse_mps(const Target& target);

/// It runs nothing.
std::shared_ptr<Target> compile_target();

}  // namespace warpsmith
