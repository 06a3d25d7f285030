// S-expressions, the syntax under a program's text form.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "generator/core/language.hpp"

namespace warpsmith {

inline constexpr size_t kMaxNesting = 200;

/// An atom or a list. Atoms point into the parsed text.
struct Sexpr {
  std::string_view atom;
  std::vector<Sexpr> items;
  size_t line = 0;

  [[nodiscard]] bool is_list() const { return atom.empty(); }
  /// The atom that a list starts with.
  [[nodiscard]] std::string_view head() const { return items.empty() ? "" : items[0].atom; }
};

/// Parses one list. A `;` starts a comment. Throws MalformedProgram, naming the line.
Sexpr parse_sexpr(std::string_view text);

}  // namespace warpsmith
