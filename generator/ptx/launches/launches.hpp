// Makes up launches for a kernel of which only the PTX is known.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/core/launch.hpp"
#include "generator/ptx/form/module.hpp"

namespace warpsmith::ptx {

/// What the source says of a kernel's parameter.
struct ParameterHint {
  bool pointer = false;
  std::string element{};  ///< Its type or, for a pointer, that of what it points to. As in Argument.
};

/// What is known beside the PTX. All that is left open is searched for.
struct LaunchHints {
  std::optional<std::array<u32, 3>> grid{};
  std::optional<std::array<u32, 3>> block{};
  std::optional<u32> shared_bytes{};
  std::vector<ParameterHint> parameters{};  ///< Empty, or one for each.
  size_t most_launches = 8;
  u64 steps = 60'000'000;  ///< About so many instructions are emulated in the whole search.
};

/// Which instructions of a kernel, and of the functions that it calls, have run.
struct InstructionCoverage {
  std::vector<bool> ran{};

  [[nodiscard]] u32 run() const { return static_cast<u32>(std::ranges::count(ran, true)); }
  [[nodiscard]] u32 all() const { return static_cast<u32>(ran.size()); }
  [[nodiscard]] u32 percent() const { return ran.empty() ? 0 : static_cast<u32>(u64{100} * run() / all()); }

  void add(const InstructionCoverage& other) {
    ran.resize(std::max(ran.size(), other.ran.size()));
    for (size_t i = 0; i < other.ran.size(); ++i) ran[i] = ran[i] || other.ran[i];
  }
};

/// The emulator's sanitizer has run it to its end and seen no fault, no race and no use of unset memory.
struct MadeLaunch {
  warpsmith::Launch launch;  ///< Every buffer has data. None is `unset`.
  InstructionCoverage coverage{};
  u64 steps = 0;                  ///< Of all threads together.
  std::string data = "ordinary";  ///< What kind of numbers its buffers have.
  bool extreme = false;           ///< Its data has boundary values or random bits, so floats may overflow or be NaNs.
};

struct MadeLaunches {
  /// Each writes to a buffer. The first has ordinary data, and later ones have boundary values or run other code.
  std::vector<MadeLaunch> launches{};
  InstructionCoverage coverage{};  ///< Of all together.
  /// If there is no launch, what stopped the most promising try. Otherwise what the emulator has lacked, if anything.
  std::string obstacle{};
};

/// The same module and hints always give the same launches. What the emulator cannot run is an obstacle, and no error.
MadeLaunches make_launches(const Module& module, std::string_view kernel, const LaunchHints& hints = {});

}  // namespace warpsmith::ptx
