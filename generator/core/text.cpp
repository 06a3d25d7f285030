#include "generator/core/text.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <system_error>

namespace warpsmith {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  // Replacing in place would move the whole tail each time.
  std::string result;
  size_t done = 0;
  for (size_t at = 0; !from.empty() && (at = text.find(from, done)) != std::string::npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  if (done == 0) return text;
  return result.append(text, done);
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

std::string line_with(std::string_view text, std::initializer_list<std::string_view> words) {
  for (const std::string& line : split(text, '\n')) {
    if (std::ranges::any_of(words, [&](std::string_view word) { return contains(line, word); }))
      return std::string(trim(line));
  }
  return "";
}

bool has_word(std::string_view text, std::string_view word) {
  auto in_name = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!in_name(at - 1) && !in_name(at + word.size())) return true;
  }
  return false;
}

std::vector<std::string> lines_lacking(std::string_view text, std::string_view other) {
  std::map<std::string, long> left;
  for (std::string& line : split(other, '\n')) ++left[std::move(line)];
  std::vector<std::string> lines = split(text, '\n');
  std::erase_if(lines, [&](const std::string& line) { return --left[line] >= 0; });
  return lines;
}

std::string printable(std::string_view text, size_t limit) {
  std::string result(trim(text).substr(0, limit));
  std::ranges::replace_if(result, [](char c) { return c < ' ' || c > '~'; }, ' ');
  return result;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(number), noun, number == 1 ? "" : "s");
}

std::string shell_quote(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_-+=.,/:@", std::string_view(&c, 1));
  });
  return plain ? std::string(text) : "'" + replace_all(std::string(text), "'", "'\\''") + "'";
}

std::string shell_command(std::span<const std::string> words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_quote(word);
  return command;
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

std::string error_text(int error_number) { return std::generic_category().message(error_number); }

}  // namespace warpsmith
