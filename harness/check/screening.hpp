// Looks for faults in a user's source with no GPU: in the emulator, and in host builds with sanitizers.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

struct Screening {
  std::vector<Opinion> opinions{};
  Compiled code{};                      ///< Unoptimized. That of a whole program is for the emulator.
  std::optional<RunOutput> emulated{};  ///< What that code computes, with its taint.
  std::optional<RunOutput> on_host{};
  std::string trouble{};     ///< Not empty: the machine has kept a tool from working.
  std::string bad_launch{};  ///< Not empty: the launch lacks something that the kernel needs.
  std::vector<std::string> notes{};
  /// The data has boundary values, at which error bounds say little. An inexact float then proves nothing.
  bool extreme_data = false;
  /// The ISA fixes each untainted byte of `emulated`, so the emulator outweighs all levels.
  bool fixed_by_isa = false;

  /// The faults that were seen, as one line. Empty if none was.
  [[nodiscard]] std::string fault() const;
};

Screening screen(const Lab& lab, const Case& subject, Meter* meter = nullptr);

/// Only in the emulator, which is much quicker. `code` is from build_for_emulator, at the unoptimized level.
Screening screen_in_emulator(const Lab& lab, const Case& subject, const Compiled& code);
Build build_for_emulator(const Lab& lab, const Case& subject, const Level& level, Meter* meter);

/// What the screened code computes when its inexact results are off by their error bounds, in several ways.
/// Empty if that cannot be told. The `further` ways are many, each with its own mixture of directions.
std::vector<RunOutput> nudged_runs(const Lab& lab, const Case& subject, const Screening& screening,
                                   bool further = false);

/// Whether the buffer may hold records, and so bytes that nothing sets.
bool may_have_padding(const Case& subject, const Argument& argument);

}  // namespace warpsmith
