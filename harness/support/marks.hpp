// What the emulator finds out about a kernel that may come from anywhere: which bytes of its output are not fixed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace warpsmith {

/// A set of reasons why a value may rightly differ between two builds or runs.
using Marks = std::uint8_t;
inline constexpr Marks kMarkUnset = 1;      ///< A copy of what nothing has set, as padding is.
inline constexpr Marks kMarkFromUnset = 2;  ///< Computed from such a value.
inline constexpr Marks kMarkAddress = 4;
inline constexpr Marks kMarkRounded = 8;   ///< Fixed, but a build that fuses operations gives other bits.
inline constexpr Marks kMarkInexact = 16;  ///< Only an error bound holds, as for the math library.
inline constexpr Marks kMarkOrder = 32;    ///< It depends on the order of atomics.
inline constexpr Marks kMarksUnset = kMarkUnset | kMarkFromUnset;

inline constexpr std::uint8_t kUsualFill = 0xcd;

struct ScrutinyOptions {
  bool enabled = false;
  std::uint8_t fill = kUsualFill;  ///< What unset bytes hold.
  bool inexact_floats = false;     ///< No float operation need be exact.
  bool from_source = false;        ///< The PTX is C++ that was not optimized, so a division by zero is the source's.
  /// Moves each inexact result by more than its error bound, to see which outputs hang on its last bits.
  enum class Nudge : std::uint8_t { None, Up, Down, Mixed } nudge = Nudge::None;
};

struct Marked {
  std::vector<std::string> buffers{};  ///< Marks for each byte of each argument.
  Marks everywhere = 0;                ///< Those of values that have steered a branch or a store.
  std::uint64_t steps = 0;
  bool recursive = false;
  bool accumulates = false;  ///< An atomic has changed an output that was not set.
  std::string unset_use{};   ///< The first place where an unset value was used, as in "k.cu(3)".

  static auto wire(auto& m) {
    return std::tie(m.buffers, m.everywhere, m.steps, m.recursive, m.accumulates, m.unset_use);
  }
};

/// Whether the text has a word that names a function of the math library whose result is not exact.
bool names_inexact_math(std::string_view text);

}  // namespace warpsmith
