#include "harness/support/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

std::optional<std::uint32_t> parse_word(std::string_view word) {
  if (word.ends_with('u') || word.ends_with('U')) word.remove_suffix(1);
  const bool hex = word.starts_with("0x") || word.starts_with("0X");
  if (hex) word.remove_prefix(2);
  // 010 could mean eight, ten or sixteen.
  const std::string_view digits = word.substr(word.starts_with('-') ? 1 : 0);
  if (!hex && digits.size() > 1 && digits[0] == '0') return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, hex ? 16 : 10);
  if (error != std::errc{} || end != word.data() + word.size() || value < (hex ? 0 : INT32_MIN) || value > UINT32_MAX)
    return std::nullopt;
  return static_cast<std::uint32_t>(value);
}

}  // namespace

std::vector<std::string> format_words(std::string_view bytes, std::string_view separator) {
  std::vector<std::string> lines;
  for (size_t at = 0; at < bytes.size(); at += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<size_t>(4, bytes.size() - at));
    if (at % 32 == 0) lines.emplace_back();
    lines.back() += fmt::format("{}{:#x}", at % 32 == 0 ? "" : separator, word);
  }
  return lines;
}

std::string parse_words(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::string bytes;
  size_t line = 1;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of(text[0] == '#' ? "\r\n" : " \t\r\n,;#"), text.size());
    const std::string_view word = text.substr(0, length);
    if (text[0] == '\n' || (text[0] == '\r' && !text.starts_with("\r\n"))) ++line;
    text.remove_prefix(std::max<size_t>(length, 1));
    if (word.empty() || word[0] == '#') continue;
    const auto value = parse_word(word);
    if (!value) {
      throw UsageError(fmt::format("{}, line {}: {:?} is no 32-bit word; write words like 0x1f, 31 or -1, in UTF-8",
                                   origin, line, word.substr(0, 40)));
    }
    if (bytes.size() / sizeof *value == kMaxBufferWords)
      throw UsageError(fmt::format("{} is over the limit of {} words", origin, kMaxBufferWords));
    bytes.append(reinterpret_cast<const char*>(&*value), sizeof *value);
  }
  return bytes;
}

}  // namespace warpsmith
