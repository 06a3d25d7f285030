// An account of what a campaign has tested: operations, forms of PTX and levels.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

struct Covered {
  enum class State : u8 { Ran, Compiled, NotDrawn, Unavailable };

  std::string name;
  u64 ran = 0;         ///< Programs with it whose results were compared.
  u64 compiled = 0;    ///< Programs with it that were compiled, and did not run.
  std::string lack{};  ///< Why the campaign's set-up rules it out. Mostly empty.

  [[nodiscard]] State state() const {
    if (ran + compiled != 0) return ran != 0 ? State::Ran : State::Compiled;
    return lack.empty() ? State::NotDrawn : State::Unavailable;
  }
};

inline constexpr std::array<std::string_view, 4> kCoveredNames{"ran", "compiled", "not-drawn", "unavailable"};

struct CoverageTable {
  enum class Of : u8 { Operations, Levels };

  std::string language;
  Of of = Of::Operations;
  std::vector<Covered> rows{};  ///< The most frequent first.

  [[nodiscard]] size_t count(Covered::State state) const;
};

inline constexpr std::array<std::string_view, 2> kCoverageNames{"operations", "levels"};

struct Coverage {
  std::vector<CoverageTable> tables{};  ///< Empty for a campaign of an earlier release.
  std::string target{};
  std::string profile{};  ///< Empty for the default mix.
};

/// As in "CUDA operations" or "PTX forms".
std::string heading_of(const CoverageTable& table);

/// Why it has not run. Empty if it has.
std::string why_not_run(const Coverage& coverage, const CoverageTable& table, const Covered& row);

struct Untested {
  std::string why;
  std::vector<std::string> names;
};

/// The rows that have not run, by reason, the largest group first.
std::vector<Untested> untested_of(const Coverage& coverage, const CoverageTable& table);

/// A section for a page, with the anchor "coverage". Empty if there is no table.
std::string coverage_section(const Coverage& coverage);

}  // namespace warpsmith
