// The oracle: outcomes in, verdict out. It is a pure function.
#pragma once

#include <span>

#include "harness/model/outcome.hpp"

namespace warpsmith {

/// The first word that is wrong.
struct Mismatch {
  u32 launch = 0;
  u32 argument = 0;
  u32 offset = 0;  ///< In bytes. For text, that of the first line that is missing.
  u32 expected = 0;
  u32 actual = 0;
  u32 wrong_words = 0;  ///< In the whole launch. Zero if only a guard zone was written.
};

struct Verdict {
  std::optional<Kind> kind;
  std::vector<std::string> failing;  ///< The levels that show `kind`.
  std::vector<std::string> passing;  ///< Those that ran and were right, or were built where none ran.
  std::string detail;                ///< Of the first failing one.
  std::optional<Mismatch> mismatch;
  /// All that ran agree with each other, and against the reference.
  bool suspect_reference = false;
  /// No level failed, and some could not be tried.
  bool incomplete = false;
};

std::optional<Mismatch> compare(const ExpectedOutput& expected, const RunOutput& actual);

/// As in `it gives "3", not "4"`.
std::string difference_in_lines(const ExpectedOutput& expected, const RunOutput& actual, const Mismatch& mismatch);

/// `reference` has an entry for each launch. If it is empty, the first level that ran stands in for it.
Verdict judge(std::span<const ExpectedOutput> reference, std::span<const Outcome> outcomes);

}  // namespace warpsmith
