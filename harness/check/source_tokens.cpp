#include "harness/check/source_tokens.hpp"

#include <algorithm>
#include <cctype>

namespace warpsmith {
namespace {

size_t length_up_to(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

size_t source_token_length(std::string_view text) {
  if (text.starts_with("//")) return length_up_to(text, "\n", 2);
  if (text.starts_with("/*")) return length_up_to(text, "*/", 2);
  if (text.starts_with("R\"(")) return length_up_to(text, ")\"", 3);
  size_t n = 0;
  if (text[0] == '"' || text[0] == '\'') {
    for (n = 1; n < text.size() && text[n] != text[0] && text[n] != '\n';) n += text[n] == '\\' ? 2 : 1;
    return std::min(n + 1, text.size());
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  auto in_word = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (is_number && (c == '.' || c == '\''));
  };
  while (n < text.size() && in_word(text[n])) ++n;
  return std::max<size_t>(n, 1);
}

}  // namespace

std::vector<std::string_view> source_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, source_token_length(text));
    text.remove_prefix(token.size());
    if (std::isspace(static_cast<unsigned char>(token[0])) == 0 && !token.starts_with("//") && !token.starts_with("/*"))
      tokens.push_back(token);
  }
  return tokens;
}

}  // namespace warpsmith
