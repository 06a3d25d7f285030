#include "harness/support/toml.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMaxBytes = size_t{64} << 10;
/// Each dot of a key nests a table, and the library recurses through them with no limit of its own.
constexpr std::ptrdiff_t kMaxDots = 200;

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& origin) {
  if (text.size() > kMaxBytes) throw UsageError(fmt::format("{} is over the limit of {} KiB", origin, kMaxBytes >> 10));
  size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') > kMaxDots)
      throw UsageError(fmt::format("{}, line {}: it is over the limit of {} dots a line", origin, number, kMaxDots));
  }
  // Some letters in a key are undefined behaviour in the library.
  std::string ascii(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  std::ranges::replace_if(ascii, [](char c) { return static_cast<unsigned char>(c) > 0x7f; }, '?');
  try {
    return toml::parse(ascii);
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}, line {}: {}", origin, error.source().begin.line, error.description()));
  }
}

}  // namespace warpsmith
