// Checks one source with one toolkit, and says whose fault a failure is.
#pragma once

#include "harness/check/screening.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {

enum class Ruling : u8 { NoBug, CompilerBug, SourceFault, Undecided, CompiledOnly };
inline constexpr std::array<std::string_view, 5> kRulingNames{"no-bug", "compiler-bug", "source-fault", "undecided",
                                                              "compiled-only"};

struct CheckResult {
  Ruling ruling = Ruling::NoBug;
  std::string reason{};
  std::string caveat{};                  ///< As caveat_of.
  std::vector<std::string> witnesses{};  ///< Those that agree on the right output.
  std::vector<Row> levels{};
  std::vector<Sample> samples{};  ///< One for each way of failing.
  std::vector<std::string> notes{};
};

/// Tries every level with the lab's toolkit.
CheckResult check(const Lab& lab, const Case& subject, const Screening& screening);

}  // namespace warpsmith
