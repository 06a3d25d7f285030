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

  /// The faults that were seen, as one line. Empty if none was.
  [[nodiscard]] std::string fault() const;
};

Screening screen(const Lab& lab, const Case& subject, Meter* meter = nullptr);

/// What the screened code computes when its inexact results are off by their error bounds, in several ways.
/// Empty if that cannot be told.
std::vector<RunOutput> nudged_runs(const Lab& lab, const Case& subject, const Screening& screening);

/// Whether the buffer may hold records, and so bytes that nothing sets.
bool may_have_padding(const Case& subject, const Argument& argument);

}  // namespace warpsmith
