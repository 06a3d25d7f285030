// Explains a wrong result: finds the one change of meaning with which the reference gives what the kernel gave.
#pragma once

#include <set>

#include "generator/program/program.hpp"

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

/// For each input set, the bytes of each argument after the launch.
using Results = std::vector<std::vector<std::string>>;

/// Those that fit, each name once and the most telling first. It runs the reference a few hundred times at most, so the
/// sites of a large program are not all tried.
std::vector<Explanation> explain(const Program& program, const Results& actual);

/// The names of the changes that make just the same words wrong, whatever their values. That proves less than an
/// explanation, but reduction takes a sum that wraps or a negative operand away unless the bug needs it.
std::set<std::string> leads(const Program& program, const Results& actual);

/// The name of the first, unless that is loose. Only this one tells bugs apart: the others may fit by chance.
inline std::string_view firm_name(std::span<const Explanation> all) {
  return all.empty() || all[0].is_loose() ? std::string_view() : std::string_view(all[0].name);
}

}  // namespace warpsmith
