// What a module says of its kernels.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith::ptx {

struct Entry {
  std::string name;
  std::vector<u32> parameter_bytes{};
  std::optional<std::array<u32, 3>> block{};  ///< The one that it must be launched with.
};

struct Entries {
  std::string target;  ///< As in "sm_90a".
  std::vector<Entry> kernels;
  std::vector<std::string> undefined{};  ///< Functions that it declares, and that neither it nor the driver defines.
};

/// As far as the text is understood.
Entries entries_of(std::string_view text);

}  // namespace warpsmith::ptx
