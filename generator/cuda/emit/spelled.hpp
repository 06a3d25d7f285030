// Fills in the words of a spelling's form.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "generator/cuda/program/spelling.hpp"

namespace warpsmith {

/// What each word stands for, without its `$`. Only those that a text has are worked out.
using Words = std::map<std::string, std::function<std::string()>, std::less<>>;

inline std::function<std::string()> fixed(std::string text) {
  return [text = std::move(text)] { return text; };
}

/// A word is `$` and then letters or digits.
std::string expand(std::string_view text, const Words& words);

/// The words of a variable, but for `$value`.
Words variable_words(const Node& node, const std::string& name);

/// The `#include` lines for the spellings that are printed.
std::string includes_of(const Program& program);

}  // namespace warpsmith
