// What the emulator finds out about a kernel that may come from anywhere: which bytes of its output are not fixed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace warpsmith {

/// The reasons why a value may rightly differ between two builds or runs, and the float format that it was made in.
using Taint = std::uint16_t;
/// One for each byte of a buffer.
using Taints = std::vector<Taint>;

inline constexpr Taint kTaintUnset = 1;      ///< A copy of what nothing has set, as padding is.
inline constexpr Taint kTaintFromUnset = 2;  ///< Computed from such a value.
inline constexpr Taint kTaintAddress = 4;
inline constexpr Taint kTaintRounded = 8;   ///< Fixed, but a build that fuses operations gives other bits.
inline constexpr Taint kTaintInexact = 16;  ///< Only an error bound holds, as for the math library.
inline constexpr Taint kTaintOrder = 32;    ///< It depends on the order of atomics, or on a timer.
inline constexpr Taint kTaintHalf = 64;
inline constexpr Taint kTaintBrainFloat = 128;
inline constexpr Taint kTaintSingle = 256;
inline constexpr Taint kTaintDouble = 512;
// Only in strict mode.
inline constexpr Taint kTaintNan = 1024;  ///< It is a NaN, whose sign and payload the ISA leaves open.
inline constexpr Taint kTaintUnspecified = 2048;
inline constexpr Taint kTaintsUnset = kTaintUnset | kTaintFromUnset;
inline constexpr Taint kTaintsFormat = kTaintHalf | kTaintBrainFloat | kTaintSingle | kTaintDouble;

constexpr Taint without(Taint taint, Taint others) { return static_cast<Taint>(taint & ~others); }

inline constexpr std::uint8_t kUsualFill = 0xcd;

struct SanitizerOptions {
  bool enabled = false;
  std::uint8_t fill = kUsualFill;  ///< What unset bytes hold.
  bool inexact_floats = false;     ///< No float operation need be exact.
  bool from_source = false;        ///< The PTX is C++ that was not optimized, so a division by zero is the source's.
  /// Moves each inexact result by more than its error bound, to see which outputs hang on its last bits. It also gives
  /// a whole program other addresses.
  enum class Nudge : std::uint8_t { None, Up, Down, Mixed } nudge = Nudge::None;
  /// For a generated PTX program. Only what the ISA leaves open is tainted. Any read of an unset value is a fault, as
  /// is a tainted address or branch, and only barriers order threads.
  bool strict = false;
  std::uint8_t mixture = 0;  ///< Each gives Nudge::Mixed other directions.
};

/// What the emulator's sanitizer has seen of a run.
struct RunTrace {
  std::vector<Taints> buffers{};  ///< By argument.
  Taint everywhere = 0;           ///< Of values that have steered a branch or a store, or have reached the host.
  std::uint64_t steps = 0;
  std::uint64_t launches = 0;
  bool writes_arguments = false;
  bool recursive = false;
  bool accumulates = false;  ///< An atomic has changed an output that was not set.
  std::string unset_use{};   ///< The first place where an unset value was used, as in "k.cu(3)".

  static auto wire(auto& m) {
    return std::tie(m.buffers, m.everywhere, m.steps, m.launches, m.writes_arguments, m.recursive, m.accumulates,
                    m.unset_use);
  }
};

/// Whether the text has a word that names a function of the math library whose result is not exact.
bool names_inexact_math(std::string_view text);

}  // namespace warpsmith
