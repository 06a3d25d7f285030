#include "harness/support/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

std::optional<std::uint32_t> parse_word(std::string_view word) {
  if (word.ends_with('u') || word.ends_with('U')) word.remove_suffix(1);
  const bool hex = word.starts_with("0x") || word.starts_with("0X");
  if (hex) word.remove_prefix(2);
  // 010 could mean eight, ten or sixteen.
  if (!hex && word.size() > 1 && word[0] == '0') return std::nullopt;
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
  size_t number = 0;
  for (std::string line : split(replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n"), '\n')) {
    ++number;
    line.resize(std::min(line.find('#'), line.size()));
    std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';' || c == '\t'; }, ' ');
    for (const std::string& word : split(line, ' ')) {
      if (word.empty()) continue;
      const auto value = parse_word(word);
      if (!value) {
        throw UsageError(fmt::format("{}, line {}: {:?} is no 32-bit word; write words like 0x1f, 31 or -1, in UTF-8",
                                     origin, number, word.substr(0, 40)));
      }
      bytes.append(reinterpret_cast<const char*>(&*value), sizeof *value);
    }
  }
  return bytes;
}

}  // namespace warpsmith
