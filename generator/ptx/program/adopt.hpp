// Makes a program of a module that a compiler or a user has written.
#pragma once

#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// The kernel becomes `k`. With launches, all that it does not use goes, and its parameters are named after them.
/// Throws Unsupported or MalformedProgram.
Program adopt(std::string_view text, const std::string& kernel, std::vector<warpsmith::Launch> launches);

/// Line numbers and debug sections.
void drop_debug_information(Program& program);

}  // namespace warpsmith::ptx
