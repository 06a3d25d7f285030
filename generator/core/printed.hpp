// What a kernel prints, as one more output of its launch.
//
// A launch whose text is to be compared ends in an argument of no bytes, which the kernel does not take. Its buffer
// after the launch is that text.
#pragma once

#include <algorithm>

#include "generator/core/launch.hpp"
#include "generator/core/text.hpp"

namespace warpsmith {

inline Argument printed_argument() { return {.name = "printed", .bytes = "", .by_value = true, .unset = true}; }

/// For a launch of the driver or of the emulator.
bool compares_printed(const auto& launch) {
  return !launch.arguments.empty() && launch.arguments.back().by_value && launch.arguments.back().bytes.empty();
}

/// The lines are sorted, since threads print in any order. Zeros end the text, so that one line more is a wrong word.
inline std::string printed_buffer(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  std::ranges::sort(lines);
  std::string buffer;
  for (const std::string& line : lines) buffer += line + "\n";
  return buffer.append(4 - (buffer.size() % 4), '\0');
}

inline std::string_view printed_text(std::string_view buffer) {
  return buffer.substr(0, buffer.find_last_not_of('\0') + 1);
}

}  // namespace warpsmith
