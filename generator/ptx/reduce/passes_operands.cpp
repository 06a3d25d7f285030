// Passes that change one instruction. The emulator does not check types, so each edit keeps them right.
#include <fmt/ranges.h>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"
#include "generator/ptx/reduce/reduce.hpp"

namespace warpsmith::ptx {
namespace {

/// The same instruction with one modifier less, where the table has that with the same operands.
std::vector<std::string> plainer_words(const Statement& s) {
  std::vector<std::string> words;
  const std::vector<std::string> parts = split(s.word, '.');
  for (size_t i = 1; i + 1 < parts.size(); ++i) {
    if (!has_word("ftz sat relu NaN satfinite uni volatile nc ca cg cs lu cv wb wt relaxed acquire release", parts[i]))
      continue;
    std::vector<std::string> fewer = parts;
    const auto at = fewer.begin() + static_cast<std::ptrdiff_t>(i);
    fewer.erase(at, at + (parts[i + 1] == "cta" || parts[i + 1] == "gpu" ? 2 : 1));
    std::string word = fmt::to_string(fmt::join(fewer, "."));
    if (find_form(word) != nullptr) words.push_back(std::move(word));
  }
  return words;
}

std::vector<Statement> simpler_than(const Statement& s, const Function& function) {
  std::vector<Statement> all;
  const bool has_one_result = writes_first_operand(s) && s.operands[0].kind == Operand::Kind::Name;
  const std::optional<u32> bytes = has_one_result ? register_bytes(function, s.operands[0].text) : std::nullopt;
  auto add_copy = [&](const Operand& from) {
    all.push_back({.word = "mov." + bit_type(bytes.value_or(0)),
                   .operands = {s.operands[0], from},
                   .guard = s.guard,
                   .guard_negated = s.guard_negated});
  };
  if (bytes && *bytes != 1 && *bytes <= 8) {
    for (const char* constant : {"0", "1"}) add_copy({Operand::Kind::Number, constant});
    for (const Operand& o : std::span(s.operands).subspan(1)) {
      if (o.kind == Operand::Kind::Name && !o.negated && register_bytes(function, o.text) == bytes) add_copy(o);
    }
  }
  if (!s.guard.empty()) all.emplace_back(s).guard.clear();
  for (std::string& word : plainer_words(s)) all.emplace_back(s).word = std::move(word);
  return all;
}

/// A register that is declared as a float may not stand where an integer is wanted, nor the other way round.
bool is_alike(const std::string& one, const std::string& other) {
  auto stem = [](const std::string& name) { return name.substr(0, name.find_first_of("0123456789")); };
  return stem(one) == stem(other);
}

}  // namespace

Edits simplify_instructions(const Program& program) {
  Edits edits;
  size_t site = 0;
  each_tested(program, [&](At at, const Statement& s) {
    ++site;
    for (Statement& simpler : simpler_than(s, std::get<Function>(program.module.items[at.item])))
      edits.push_back({site, [at, simpler = std::move(simpler)](Program& p) { at.in(p) = simpler; }});
  });
  return edits;
}

Edits forward_copies(const Program& program) {
  Edits edits;
  each_tested(program, [&](At at, const Statement& s) {
    if (s.mnemonic() != "mov" || s.operands.size() != 2 || s.operands[0].kind != Operand::Kind::Name ||
        !is_alike(s.operands[0].text, s.operands[1].text))
      return;
    edits.push_back({kWholeProgram, [at, from = s.operands[0].text, to = s.operands[1].text](Program& p) {
                       at.in(p) = kDeleted;
                       for (Statement& later : std::span(at.body(p)).subspan(at.index)) {
                         if (later.guard == from) later.guard = to;
                         bool twice = false;
                         each_written(later, [&](std::string_view name) {
                           twice = twice || (name == to && !later.operands[0].items.empty());
                         });
                         if (twice) throw MalformedProgram("an instruction may write one register twice");
                         for (Operand& operand : later.operands)
                           each_name(operand, [&](Operand& o) { o.text = o.text == from ? to : o.text; });
                       }
                     }});
  });
  return edits;
}

Edits simplify_constants(const Program& program) {
  Edits edits;
  size_t site = 0;
  each_tested(program, [&](At at, const Statement& s) {
    const Form* form = find_form(s.word);
    for (size_t i = 0; form != nullptr && i < std::min(s.operands.size(), form->operands.size()); ++i) {
      const OperandForm& o = form->operands[i];
      if (s.operands[i].kind != Operand::Kind::Number || o.kind != OperandForm::Kind::Source || o.elements != 0)
        continue;
      ++site;
      const std::string& text = s.operands[i].text;
      const std::array plain = text.starts_with("0f")   ? std::array{"0f00000000", "0f40000000"}
                               : text.starts_with("0d") ? std::array{"0d0000000000000000", "0d4000000000000000"}
                                                        : std::array{"0", "1"};
      for (const char* constant : plain)
        edits.push_back({site, [at, i, constant](Program& p) { at.in(p).operands[i].text = constant; }});
    }
  });
  return edits;
}

}  // namespace warpsmith::ptx
