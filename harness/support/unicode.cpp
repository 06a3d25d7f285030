#include "harness/support/unicode.hpp"

#include <boost/nowide/utf/utf.hpp>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

std::string clean_text(std::string_view text) {
  namespace utf = boost::nowide::utf;
  std::string out;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* const start = at;
    const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
    const bool broken = code == utf::illegal || code == utf::incomplete;
    if (broken) at = start + 1;
    const bool control = (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (code != '\r' && code != 0)
      out += broken || control || reorders || code == 0xfffe || code == 0xffff ? "\uFFFD" : std::string_view(start, at);
  }
  return out;
}

std::string one_line(std::string_view text, size_t limit) {
  std::string line = clean_text(trim(text).substr(0, 4 * std::min(limit, text.size())));
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  while (limit < line.size() && limit > 0 && boost::nowide::utf::utf_traits<char>::is_trail(line[limit])) --limit;
  return line.substr(0, limit);
}

void refuse_utf16(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 64).find('\0') != std::string_view::npos)
    throw UsageError(origin + " is not UTF-8 text; if it is UTF-16, save it as UTF-8");
}

}  // namespace warpsmith
