// Checks one source with one toolkit, and says whose fault a failure is.
#pragma once

#include "harness/check/screening.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {

enum class Ruling : u8 { NoBug, CompilerBug, SourceFault, Undecided, CompiledOnly };
inline constexpr std::array<std::string_view, 5> kRulingNames{"no-bug", "compiler-bug", "source-fault", "undecided",
                                                              "compiled-only"};

/// A launch that warpsmith has made up, and what came of it.
struct UsedLaunch {
  std::array<u32, 3> grid;
  std::array<u32, 3> block;
  u32 shared_bytes;
  std::vector<std::string> arguments;  ///< As in "i32:64" for a value, and "f32[256]" for a buffer.
  std::string data;                    ///< What kind of numbers the buffers have.
  u32 instructions_run;
  Ruling ruling;
  std::string reason;
};

struct MadeUpUse {
  std::vector<UsedLaunch> launches{};
  u32 instructions = 0;
  u32 instructions_run = 0;  ///< In the launches whose output was judged.
  std::string obstacle{};    ///< What has kept the search from running more of them, if that is known.
};

struct CheckResult {
  Ruling ruling = Ruling::NoBug;
  std::string reason{};
  std::string caveat{};                  ///< As caveat_of.
  std::vector<std::string> witnesses{};  ///< Those that agree on the right output.
  std::vector<Row> levels{};
  std::vector<Sample> samples{};  ///< One for each way of failing.
  std::vector<std::string> notes{};
  std::optional<MadeUpUse> made_up{};
};

/// Those that the lab has for such a source. Throws MachineError if there is none.
Levels levels_to_check(const Lab& lab, const Case& subject);

/// Tries every level with the lab's toolkit, unless their `outcomes` are given.
CheckResult check(const Lab& lab, const Case& subject, const Screening& screening, std::vector<Outcome> outcomes = {});

}  // namespace warpsmith
