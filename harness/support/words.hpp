// Buffers as text: 32-bit words in little-endian order.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warpsmith {

inline constexpr size_t kMaxBufferWords = size_t{16} << 20;

/// Lines of eight words in hexadecimal. A last part of a word is filled up with zeros.
std::vector<std::string> format_words(std::string_view bytes, std::string_view separator = " ");

/// Calls `visit` with each word between blanks, commas or semicolons, and its line. A # starts a comment.
void each_word(std::string_view text, const std::function<void(std::string_view word, size_t line)>& visit);

/// A whole number in decimal or with 0x, as its low `bytes`. Nothing if it does not fit them, signed or unsigned.
std::optional<std::uint64_t> parse_integer(std::string_view word, unsigned bytes);

/// Reads 32-bit words. Throws UsageError that names `origin` and the line.
std::string parse_words(std::string_view text, const std::string& origin);

}  // namespace warpsmith
