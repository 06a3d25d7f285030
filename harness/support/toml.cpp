#include "harness/support/toml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 10;
/// Each dot of a key nests a table, and the library recurses through them with no limit of its own.
constexpr std::ptrdiff_t kMaxDots = 200;

/// Some letters outside ASCII are undefined behaviour in the library. So it reads each such byte as % and two digits.
std::string hide_letters(std::string_view text) {
  std::string ascii;
  for (const unsigned char c : text)
    ascii += c > 0x7f || c == '%' ? fmt::format("%{:02x}", c) : std::string(1, static_cast<char>(c));
  return ascii;
}

void restore_letters(toml::table& table) {
  for (auto&& [key, node] : table) {
    if (toml::table* inner = node.as_table()) restore_letters(*inner);
    if (!node.is_string()) continue;
    std::string& text = node.as_string()->get();
    std::string restored;
    for (size_t at = 0; at < text.size(); ++at) {
      unsigned char byte = 0;
      const bool hidden = text[at] == '%' && at + 2 < text.size() &&
                          std::from_chars(&text[at + 1], &text[at + 3], byte, 16).ptr == &text[at + 3];
      restored += hidden ? static_cast<char>(byte) : text[at];
      at += hidden ? 2 : 0;
    }
    text = std::move(restored);
  }
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& origin) {
  if (text.size() > kMaxBytes) throw UsageError(fmt::format("{} is over the limit of {} KiB", origin, kMaxBytes >> 10));
  refuse_utf16(text, origin);
  size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') > kMaxDots)
      throw UsageError(fmt::format("{}, line {}: it is over the limit of {} dots a line", origin, number, kMaxDots));
  }
  try {
    toml::table table = toml::parse(hide_letters(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)));
    restore_letters(table);
    return table;
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}, line {}: {}", origin, error.source().begin.line, error.description()));
  }
}

}  // namespace warpsmith
