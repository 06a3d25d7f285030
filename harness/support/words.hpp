// Buffers as text: 32-bit words in little-endian order.
#pragma once

#include <string>
#include <vector>

namespace warpsmith {

inline constexpr size_t kMaxBufferWords = size_t{16} << 20;

/// Lines of eight words in hexadecimal. A last part of a word is filled up with zeros.
std::vector<std::string> format_words(std::string_view bytes, std::string_view separator = " ");

/// Reads decimal, negative and 0x words between blanks, commas or semicolons. A # starts a comment.
/// Throws UsageError that names `origin` and the line.
std::string parse_words(std::string_view text, const std::string& origin);

}  // namespace warpsmith
