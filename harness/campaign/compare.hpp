// What an upgrade fixes and what it breaks, for findings and for the programs of a corpus.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/model/bug.hpp"

namespace warpsmith {

struct Change {
  enum class Result : u8 { Regressed, Remains, Fixed, Absent, NotTried };

  Result result = Result::NotTried;
  std::string detail{};
  /// For a bug that was not tried: what the versions in its finding say, if they have both.
  std::optional<Result> recorded{};
};

inline constexpr std::array<std::string_view, 5> kChangeNames{"regressed", "remains", "fixed", "absent", "not-tried"};

/// With the bug's own compiler and flags, unless the user has `given` others.
Change compare_bug(const Lab& from, const Lab& to, const LabOptions& given, const Bug& bug);

/// For each file. One that passes with both is `Absent`. A difference is confirmed with the program alone.
std::vector<Change> compare_programs(const Lab& from, const Lab& to, std::span<const fs::path> files,
                                     const Announce& progress);

}  // namespace warpsmith
