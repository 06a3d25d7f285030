// Reads what compilers and other tools print.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

/// The line of a log that says why a compile was refused; empty if none does.
std::string error_line(std::string_view log);

/// The signal that a message starts with, as in "SIGSEGV"; or empty.
std::string signal_in(std::string_view message);

/// The start of a message, without the file and line that it names.
std::string without_places(std::string_view line);

/// A message without what differs between two programs that hit one bug: places, names and numbers.
std::string normalize_message(std::string_view line);

/// Stands between the place of a hang and that of its caller.
inline constexpr const char* kCalledFrom = ", called from ";

/// Whether two hangs are in one function, or one is in the caller of the other.
bool hang_in_one_place(std::string_view one, std::string_view other);

}  // namespace warpsmith
