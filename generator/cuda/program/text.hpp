// The text form of a program, in which findings are stored. docs/formats.md describes it.
#pragma once

#include <string>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Format 2 adds spellings and the standard. Format 3 adds the rules for floats, and `__device__` data.
inline constexpr u32 kProgramFormat = 3;
inline constexpr std::string_view kProgramTag = "warpsmith-program";

std::string to_text(const Program& program);

/// Parses and validates. Throws MalformedProgram, naming the line where there is one.
Program parse_program(std::string_view text);

}  // namespace warpsmith
