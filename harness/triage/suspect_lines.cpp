#include "harness/triage/suspect_lines.hpp"

#include <regex>

#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMostLines = 8;
constexpr size_t kLongestListing = size_t{256} << 10;

struct Instruction {
  size_t line;
  std::string text;
  std::string shape;
};

std::vector<Instruction> instructions_in(std::string_view listing) {
  static const std::regex noise(R"(/\*[^*]*\*/|//.*|\.reuse)");
  static const std::regex names(R"(%[a-z]+\d+|\bU?[RPB]\d+\b|[$.]L_\w+)");
  static const std::regex blanks(R"(\s+)");
  std::vector<Instruction> found;
  for (size_t number = 0; const std::string& line : split(listing, '\n')) {
    ++number;
    const std::string text = printable(std::regex_replace(std::regex_replace(printable(line), noise, ""), blanks, " "));
    if (text.ends_with(';') && !text.starts_with('.') && !text.starts_with("NOP"))
      found.push_back({number, text, std::regex_replace(text, names, "_")});
  }
  return found;
}

}  // namespace

std::vector<std::string> suspect_lines(std::string_view wrong, std::string_view right) {
  if (std::max(wrong.size(), right.size()) > kLongestListing) return {};
  std::map<std::string, long> surplus;
  const std::vector<Instruction> all = instructions_in(wrong);
  for (const Instruction& one : all) ++surplus[one.shape];
  for (const Instruction& one : instructions_in(right)) --surplus[one.shape];
  std::vector<std::string> lines;
  for (const Instruction& one : all) {
    if (surplus[one.shape] > 0) lines.push_back(fmt::format("{}: {}", one.line, one.text));
  }
  if (lines.size() > std::min(kMostLines, all.size() / 2)) lines.clear();
  return lines;
}

}  // namespace warpsmith
