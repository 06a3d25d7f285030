// Small helpers on strings.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warpsmith {

/// A line of a table that is printed.
struct TextRow {
  std::string name;
  std::string text;
};

/// Takes a line for the user. It may be called from any thread.
using Announce = std::function<void(const std::string&)>;

/// An empty text has no parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string_view trim(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The enumerator whose name in `names` is `name`.
template <class Enum, size_t N>
constexpr std::optional<Enum> find_named(const std::array<std::string_view, N>& names, std::string_view name) {
  for (size_t i = 0; i < N; ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

/// The first line that holds one of the words, trimmed; empty if there is none.
std::string line_with(std::string_view text, std::initializer_list<std::string_view> words);
/// Whether the word stands in the text by itself, and not as part of a longer name.
bool has_word(std::string_view text, std::string_view word);
/// The lines of `text` that `other` lacks, or has fewer of.
std::vector<std::string> lines_lacking(std::string_view text, std::string_view other);
/// One line of printable ASCII, of at most `limit` characters: safe on a terminal and in a title.
std::string printable(std::string_view text, size_t limit = 200);

/// As in "1 bug" and "1,200 bugs".
std::string counted(std::uint64_t number, std::string_view noun);

/// One word of a POSIX shell, whatever the text holds.
std::string shell_quote(std::string_view text);
std::string shell_command(std::span<const std::string> words);

/// FNV-1a: the same on every machine and in every version.
std::uint64_t stable_hash(std::string_view text);
std::string error_text(int error_number);

}  // namespace warpsmith
