#include "harness/report/html.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "generator/core/text.hpp"
#include "harness/support/unicode.hpp"
#include "harness/templates/templates.hpp"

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

// These three get text that is embedded already.

/// Sets what stands between backquotes as code.
std::string with_code(const std::string& text) {
  std::string out;
  for (bool code = false; const std::string& part : split(text, '`'))
    out += std::exchange(code, !code) ? "<code>" + part + "</code>" : part;
  return out;
}

/// Marks keywords and numbers.
std::string highlighted(std::string_view source) {
  std::string out;
  while (!source.empty()) {
    const std::string_view token(source.begin(), std::ranges::find(source, !in_word(source[0]), in_word));
    const bool number = std::isdigit(static_cast<unsigned char>(token[0])) != 0;
    const bool marked = number || (in_word(token[0]) && is_keyword(token));
    marked ? out.append(fmt::format("<{0}>{1}</{0}>", number ? 'i' : 'b', token)) : out.append(token);
    source.remove_prefix(token.size());
  }
  return out;
}

std::string address(const std::string& url) {
  const bool is_web = url.starts_with("https://") || url.starts_with("http://");
  return is_web ? fmt::format(R"(<a href="{0}" rel="noreferrer">{0}</a>)", url) : url;
}

void embed_all(Json& data) {
  if (data.is_string()) data = embed(data.get_ref<const std::string&>());
  if (data.is_structured()) std::ranges::for_each(data, embed_all);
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
      case '\'': out += "&apos;"; break;
      default: out += c;
    }
  }
  return out;
}

std::string fill_html(const std::string& file, Json data, const Json& markup) {
  using Arguments = Templates::Arguments;
  static const Templates all(
      "page", {{"code", [](const Arguments& a) { return with_code(*a.at(0)); }},
               {"highlighted", [](const Arguments& a) { return highlighted(a.at(0)->get<std::string>()); }},
               {"address", [](const Arguments& a) { return address(*a.at(0)); }},
               {"grouped", [](const Arguments& a) { return grouped(*a.at(0)); }},
               {"counted", [](const Arguments& a) { return counted(*a.at(0), a.at(1)->get<std::string>()); }}});
  embed_all(data);
  if (!markup.is_null()) data.update(markup);
  return all.fill(file, data);
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string rounded(double number) {
  constexpr std::array units{"", "k", "M", "G", "T"};
  size_t unit = 0;
  for (; std::fabs(number) >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  return fmt::format("{:.3g}{}", number, units.at(unit));
}

}  // namespace warpsmith
