#include "harness/report/html.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// The length of the character that starts the text, or zero if it is malformed or must not be shown.
size_t shown_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return (lead >= ' ' && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  // The least for two bytes leaves out the second block of control characters.
  constexpr std::array<char32_t, 5> least{0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= least.at(length) && code <= 0x10ffff && !surrogate && !reorders ? length : 0;
}

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_keyword(std::string_view word) {
  constexpr std::string_view keywords =
      " asm auto bool break case char const continue default do double else extern float for goto if int long namespace"
      " return short signed static struct switch template union unsigned void volatile while __constant__ __device__"
      " __forceinline__ __global__ __noinline__ __restrict__ __shared__ ";
  return contains(keywords, fmt::format(" {} ", word));
}

}  // namespace

std::string embed(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = shown_length(text);
    switch (text[0]) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      case '\r': break;
      default: out += length == 0 ? "\uFFFD" : text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

Html with_code(std::string_view text) {
  Html out;
  bool code = false;
  for (const std::string& part : split(text, '`')) {
    out += code ? html("<code>{}</code>", part) : html("{}", part);
    code = !code;
  }
  return out;
}

Html highlighted(std::string_view source) {
  Html out;
  while (!source.empty()) {
    const std::string_view token(source.begin(), std::ranges::find(source, !in_word(source[0]), in_word));
    if (std::isdigit(static_cast<unsigned char>(token[0])) != 0) {
      out += html("<i>{}</i>", token);
    } else {
      out += in_word(token[0]) && is_keyword(token) ? html("<b>{}</b>", token) : html("{}", token);
    }
    source.remove_prefix(token.size());
  }
  return out;
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string rounded(double number) {
  constexpr std::array units{"", "k", "M", "G", "T"};
  size_t unit = 0;
  for (; std::fabs(number) >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  return fmt::format("{:.3g}{}", number, units.at(unit));
}

}  // namespace warpsmith
