// Text in UTF-8 that comes from users and tools.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

/// Bytes that are not UTF-8, control characters but for newline and tab, and marks that reorder text become U+FFFD.
/// A carriage return and a NUL are dropped.
std::string clean_text(std::string_view text);

/// The same as one trimmed line of at most `limit` bytes, cut between characters.
std::string one_line(std::string_view text, size_t limit = 200);

/// Throws UsageError for a text with NUL bytes or a byte order mark of UTF-16, as some editors on Windows save it.
void refuse_utf16(std::string_view text, const std::string& origin);

}  // namespace warpsmith
