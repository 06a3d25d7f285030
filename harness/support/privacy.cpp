#include "harness/support/privacy.hpp"

#include <unistd.h>

#include <array>

#include "generator/core/text.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string replace_word(std::string text, const std::string& word, std::string_view with) {
  for (size_t at = 0; !word.empty() && (at = text.find(word, at)) != std::string::npos;) {
    const size_t end = at + word.size();
    const bool whole = (at == 0 || !in_word(text[at - 1])) && (end == text.size() || !in_word(text[end]));
    if (whole) text.replace(at, word.size(), with);
    at += whole ? with.size() : 1;
  }
  return text;
}

}  // namespace

std::string scrub(std::string_view text) {
  const std::string home = environment("HOME");
  // The home folder may have blanks in it, which end a path below.
  const std::string source = home.size() > 1 ? replace_all(std::string(text), home + "/", "/home/") : std::string(text);
  std::string result;
  for (size_t at = 0; at < source.size(); ++at) {
    if (source[at] == '/' && (at == 0 || !in_word(source[at - 1]))) {
      const size_t last_slash =
          source.rfind('/', std::min(source.find_first_of(" \t\n\"'():,", at), source.size()) - 1);
      if (last_slash > at + 1) {
        at = last_slash;
        continue;
      }
    }
    result += source[at];
  }
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  result = replace_word(std::move(result), host.data(), "HOST");
  for (const char* variable : {"USER", "LOGNAME"})
    result = replace_word(std::move(result), environment(variable), "USER");
  return result;
}

}  // namespace warpsmith
