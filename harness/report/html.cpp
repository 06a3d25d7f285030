#include "harness/report/html.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "harness/support/text.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {
namespace {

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
  for (const char c : clean_text(text)) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += c;
    }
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
