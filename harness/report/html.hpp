// Builds HTML so that text stays text: only a pattern that is written in the code can hold markup.
#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <string>

namespace warpsmith {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

/// Safe in an element and in a quoted attribute. Bytes that are not UTF-8, control characters and marks that reorder
/// text become U+FFFD.
std::string embed(std::string_view text);
inline std::string embed(const Html& html) { return html.markup; }
template <class T>
  requires std::integral<T> || std::floating_point<T>
T embed(T number) {
  return number;
}

/// As fmt::format, with every argument embedded.
template <class... Args>
Html html(fmt::format_string<decltype(embed(std::declval<const Args&>()))...> pattern, const Args&... arguments) {
  return {fmt::format(pattern, embed(arguments)...)};
}

/// Sets what stands between backquotes as code.
Html with_code(std::string_view text);
/// Marks the keywords and numbers of CUDA C++.
Html highlighted(std::string_view source);

/// As in "66,648".
std::string grouped(std::uint64_t number);
/// As in "1 bug" and "1,200 bugs".
std::string counted(std::uint64_t number, std::string_view noun);
/// Three digits at most, as in "0.25", "139", "66.6k" and "5M".
std::string rounded(double number);

}  // namespace warpsmith
