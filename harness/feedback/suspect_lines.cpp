#include "harness/feedback/suspect_lines.hpp"

#include <ranges>
#include <regex>
#include <set>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMostLines = 8;
constexpr size_t kLongestListing = size_t{256} << 10;

struct Instruction {
  size_t line;
  std::string text;
  std::string shape;
  ptx::Statement statement;
};

/// An instruction of SASS has the syntax of one of PTX.
std::vector<Instruction> instructions_in(std::string_view listing) {
  static const std::regex names(R"(%[a-z]+\d+|\bU?[RPB]\d+\b|[$.]L_\w+)");
  std::vector<Instruction> found;
  for (size_t number = 0; const std::string& line : split(listing, '\n')) {
    ++number;
    for (ptx::Statement& s : ptx::parse_statements(line)) {
      if (!s.is_instruction() || s.word == "NOP") continue;
      const std::string text = printable(replace_all(ptx::print(s), ".reuse", ""));
      found.push_back({number, text, std::regex_replace(text, names, "_"), std::move(s)});
    }
  }
  return found;
}

/// The registers of a PTX instruction, but for those in an address.
struct Registers {
  std::vector<std::string> written;
  std::vector<std::string> read;
  bool indexes = false;  ///< It is of a kind that an address is made with.
};

Registers registers_of(const ptx::Statement& s) {
  constexpr std::array<std::string_view, 7> kIndexing{"mov", "cvt", "cvta", "mul", "mad", "add", "shl"};
  Registers found{.written = {},
                  .read = {},
                  .indexes = std::ranges::count(kIndexing, s.mnemonic()) != 0 || s.word.starts_with("ld.param")};
  for (const ptx::Operand& operand : s.operands) {
    const bool is_result = &operand == s.operands.data() && ptx::writes_first_operand(s);
    ptx::each_name(operand, [&](const ptx::Operand& name) {
      if (name.kind == ptx::Operand::Kind::Name) (is_result ? found.written : found.read).push_back(name.text);
    });
  }
  return found;
}

/// Without the PTX that only makes addresses from parameters and the thread's number. Each level writes that in its own
/// way, so it would always be suspected.
std::vector<Instruction> without_plain_addresses(const std::vector<Instruction>& all) {
  std::vector<Registers> registers;
  registers.reserve(all.size());
  for (const Instruction& one : all) registers.push_back(registers_of(one.statement));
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
