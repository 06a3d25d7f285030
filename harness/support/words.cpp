#include "harness/support/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// Such a cell stands where a number should. Taken for a comment, it would drop the rest of its row.
bool is_spreadsheet_error(std::string_view cell) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"};
  return std::ranges::find(errors, cell) != errors.end();
}

}  // namespace

std::optional<std::uint64_t> parse_integer(std::string_view word, unsigned bytes) {
  if (word.ends_with('u') || word.ends_with('U')) word.remove_suffix(1);
  const bool negative = word.starts_with('-');
  const bool hex = word.starts_with("0x") || word.starts_with("0X");
  word.remove_prefix(hex ? 2 : (negative || word.starts_with('+') ? 1 : 0));
  // 010 could mean eight, ten or sixteen.
  if (!hex && word.size() > 1 && word[0] == '0') return std::nullopt;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, hex ? 16 : 10);
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - (8 * bytes));
  if (error != std::errc{} || end != word.data() + word.size() || value > (negative ? (most / 2) + 1 : most))
    return std::nullopt;
  return (negative ? -value : value) & most;
}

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

void each_word(std::string_view text, const std::function<void(std::string_view word, size_t line)>& visit) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  for (size_t line = 1; !text.empty();) {
    const std::string_view cell = text.substr(0, text[0] == '#' ? text.find_first_of(" \t\r\n,;") : 0);
    const bool comment = text[0] == '#' && !is_spreadsheet_error(cell);
    const size_t length = !cell.empty() && !comment
                              ? cell.size()
                              : std::min(text.find_first_of(comment ? "\r\n" : " \t\r\n,;#"), text.size());
    std::string_view word = text.substr(0, length);
    if (word.size() > 2 && word.starts_with('"') && word.ends_with('"')) word = word.substr(1, length - 2);
    if (text[0] == '\n' || (text[0] == '\r' && !text.starts_with("\r\n"))) ++line;
    text.remove_prefix(std::max<size_t>(length, 1));
    if (!word.empty() && !comment) visit(word, line);
  }
}

std::string parse_words(std::string_view text, const std::string& origin) {
  std::string bytes;
  each_word(text, [&](std::string_view word, size_t line) {
    const auto value = parse_integer(word, 4);
    if (!value) {
      throw UsageError(fmt::format("{}, line {}: {:?} is no 32-bit word; write words like 0x1f, 31 or -1, in UTF-8",
                                   origin, line, word.substr(0, 40)));
    }
    if (bytes.size() / 4 == kMaxBufferWords)
      throw UsageError(fmt::format("{} is over the limit of {} words", origin, kMaxBufferWords));
    bytes.append(reinterpret_cast<const char*>(&*value), 4);
  });
  return bytes;
}

}  // namespace warpsmith
