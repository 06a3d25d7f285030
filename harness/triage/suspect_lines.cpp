#include "harness/triage/suspect_lines.hpp"

#include <ranges>
#include <regex>
#include <set>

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

/// The registers of a PTX instruction, but for those in an address.
struct Registers {
  std::vector<std::string> written;
  std::vector<std::string> read;
  bool indexes = false;  ///< It is of a kind that an address is made with.
};

Registers registers_of(const std::string& text) {
  static const std::regex address(R"(\[[^\]]*\])");
  static const std::regex parts(R"((?:@\S+ )?(\S+) (\{[^}]*\}|[^,]*),(.*))");
  static const std::regex name(R"(%[a-z]+\d+)");
  static const std::regex indexing(R"((mov|cvta?|mul|mad|add|shl|ld\.param)\..*)");
  const std::string plain = std::regex_replace(text, address, "[]");
  std::smatch match;
  auto in = [](const std::string& part) -> std::vector<std::string> {
    return {std::sregex_token_iterator(part.begin(), part.end(), name), std::sregex_token_iterator()};
  };
  if (!std::regex_match(plain, match, parts)) return {.written = {}, .read = in(plain)};
  return {in(match[2]), in(match[3]), std::regex_match(match[1].str(), indexing)};
}

/// Without the PTX that only makes addresses from parameters and the thread's number. Each level writes that in its own
/// way, so it would always be suspected.
std::vector<Instruction> without_plain_addresses(const std::vector<Instruction>& all) {
  std::vector<Registers> registers;
  registers.reserve(all.size());
  for (const Instruction& one : all) registers.push_back(registers_of(one.text));
  std::set<std::string> from_data;
  std::set<std::string> values;
  auto meets = [](const std::vector<std::string>& names, const std::set<std::string>& set) {
    return std::ranges::any_of(names, [&](const std::string& name) { return set.contains(name); });
  };
  for (size_t before = SIZE_MAX; std::exchange(before, from_data.size() + values.size()) != before;) {
    for (const Registers& one : registers) {
      if (!one.indexes || meets(one.read, from_data)) from_data.insert(one.written.begin(), one.written.end());
    }
    for (const Registers& one : std::views::reverse(registers)) {
      if (!one.indexes || meets(one.written, values)) values.insert(one.read.begin(), one.read.end());
    }
  }
  std::vector<Instruction> kept;
  for (size_t i = 0; i < all.size(); ++i) {
    const Registers& one = registers[i];
    if (!one.indexes || meets(one.written, from_data) || meets(one.written, values)) kept.push_back(all[i]);
  }
  return kept;
}

}  // namespace

std::vector<std::string> suspect_lines(std::string_view wrong, std::string_view right) {
  if (std::max(wrong.size(), right.size()) > kLongestListing) return {};
  std::map<std::string, long> surplus;
  const std::vector<Instruction> all = instructions_in(wrong);
  for (const Instruction& one : all) ++surplus[one.shape];
  for (const Instruction& one : instructions_in(right)) --surplus[one.shape];
  std::vector<std::string> lines;
  for (const Instruction& one : without_plain_addresses(all)) {
    if (surplus[one.shape] > 0) lines.push_back(fmt::format("{}: {}", one.line, one.text));
  }
  if (lines.size() > std::min(kMostLines, all.size() / 2)) lines.clear();
  return lines;
}

}  // namespace warpsmith
