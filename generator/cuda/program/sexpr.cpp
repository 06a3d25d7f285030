#include "generator/cuda/program/sexpr.hpp"

#include <fmt/format.h>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

Sexpr parse_sexpr(std::string_view text) {
  if (text.size() > kMaxProgramBytes)
    throw MalformedProgram(fmt::format("the text is over {} MiB", kMaxProgramBytes >> 20));
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  size_t line = 1;
  auto fail = [&](std::string_view why) { return MalformedProgram(fmt::format("line {}: {}", line, why)); };
  std::vector<Sexpr> open(1);
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    size_t end = at + 1;
    if (c == '\n') {
      ++line;
    } else if (c == ';') {
      end = text.find('\n', at);
    } else if (c == '(') {
      if (open.size() > kMaxNesting) throw fail(fmt::format("lists are nested more than {} deep", kMaxNesting));
      open.push_back({.atom = {}, .items = {}, .line = line});
    } else if (c == ')') {
      if (open.size() == 1) throw fail("a ')' closes nothing");
      Sexpr list = std::move(open.back());
      open.pop_back();
      open.back().items.push_back(std::move(list));
    } else if (c != ' ' && c != '\t' && c != '\r') {
      end = text.find_first_of(" \t\r\n();", at);
      open.back().items.push_back({.atom = text.substr(at, end - at), .items = {}, .line = line});
    }
    at = end;
  }
  if (open.size() > 1) throw fail(fmt::format("the '(' of line {} is never closed", open.back().line));
  if (open[0].items.size() != 1 || !open[0].items[0].is_list()) throw fail("the text is not one list in parentheses");
  return std::move(open[0].items[0]);
}

}  // namespace warpsmith
