// What is special about the check of a program with its own main: its arguments and files, and its builds.
#pragma once

#include "harness/check/screening.hpp"

namespace warpsmith {

struct ProgramOptions {
  std::vector<std::string> arguments{};
  std::vector<std::string> files{};  ///< The paths of those that it reads.

  [[nodiscard]] bool empty() const { return arguments.empty() && files.empty(); }
};

/// Reads the files, and gives the program both. A file keeps its path if that stays in the working folder. Otherwise it
/// gets its bare name, also where an argument names it. Throws UsageError.
void give_inputs(UserProgram& program, const ProgramOptions& given);

/// The unoptimized build, which the screening and the levels then start from.
Build first_program_build(const Lab& lab, const Case& subject);

/// The levels that may build a program. No empty source is tried first, since that takes as long as a small program.
Levels program_levels(const Lab& lab);

/// Runs it at the levels. One at which the toolkit refuses even an empty program is left out, with a note.
std::vector<Outcome> run_program(const Lab& lab, const Case& subject, std::span<const Level> levels, bool runs,
                                 const Screening& screening, std::vector<std::string>& notes);

}  // namespace warpsmith
