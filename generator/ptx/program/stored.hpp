// The form in which a PTX program is stored: a module that ptxas takes, with its launches in comments before it.
// docs/formats.md describes it.
#pragma once

#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

inline constexpr std::string_view kTag = "// warpsmith-ptx";
inline constexpr u32 kFormat = 1;

inline constexpr size_t kMaxLaunches = 16;
inline constexpr size_t kMaxBufferBytes = size_t{1} << 20;
inline constexpr u32 kMaxBlocks = 64;

std::string to_text(const Program& program);
/// Throws MalformedProgram.
Program parse_program(std::string_view text);

}  // namespace warpsmith::ptx
