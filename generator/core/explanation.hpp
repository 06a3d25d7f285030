// An explanation of a wrong result: one change of meaning with which the reference gives what the kernel gave.
#pragma once

#include <span>
#include <string>

namespace warpsmith {

struct Explanation {
  /// The same for all programs that go wrong in this way, as in "no-wrap" or "skipped:min_max".
  std::string name;
  std::string text;          ///< For a person, as in "a conversion to `short` is dropped".
  bool gives_values = true;  ///< False: it makes just the same words wrong, but with other values.
  bool operator==(const Explanation&) const = default;

  /// Many causes look like this. Any wrong value in a loop that keeps a maximum looks like a lost trip.
  [[nodiscard]] bool is_loose() const { return name.find(':') != std::string::npos || name == "trips-lost"; }
};

/// The name of the first, unless that is loose. Only this one tells bugs apart: the others may fit by chance.
inline std::string_view firm_name(std::span<const Explanation> all) {
  return all.empty() || all[0].is_loose() ? std::string_view() : std::string_view(all[0].name);
}

}  // namespace warpsmith
