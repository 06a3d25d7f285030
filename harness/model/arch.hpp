// A GPU architecture.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

struct Arch {
  unsigned number = 0;  ///< As in 90.
  char suffix = 0;      ///< 'a' or 'f' for what only this chip or its family has; zero for none.

  bool operator==(const Arch&) const = default;
  /// As in "sm_90a", or "compute_90a".
  [[nodiscard]] std::string name(std::string_view prefix = "sm") const;
  /// With the suffix `a`, if a module that is to be built for it has that target.
  [[nodiscard]] Arch for_ptx(std::string_view module) const;
  /// Whether a GPU of this number runs cubins for the architecture.
  [[nodiscard]] bool runs_on(unsigned gpu) const {
    return suffix == 'a' ? gpu == number : gpu / 10 == number / 10 && gpu >= number;
  }
};

inline constexpr unsigned kOldestArch = 70;

/// From "sm_90", "90" or "sm_100f". Throws UsageError.
Arch parse_arch(std::string_view text);

}  // namespace warpsmith
