#include <fmt/format.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"
#include "generator/ptx/program/reference.hpp"
#include "generator/ptx/triggers/triggers.hpp"

namespace warpsmith::ptx {
namespace {

/// In a longer program some change fits by chance.
constexpr size_t kMostExplained = 24;

bool gives(const Program& program, const Results& actual) {
  const auto expected = try_expected(program);
  return expected &&
         std::ranges::equal(*expected, actual, [](const ExpectedOutput& wanted, std::vector<std::string> got) {
           if (got.size() != wanted.buffers.size()) return false;
           for (const OpenBytes& open : wanted.open) {
             if (open.offset < got[open.argument].size())
               got[open.argument].replace(open.offset, open.size, wanted.buffers[open.argument], open.offset,
                                          open.size);
           }
           return got == wanted.buffers;
         });
}

/// The ways in which a compiler may misread the instruction.
std::vector<std::pair<Explanation, Statement>> misreadings(const Statement& s) {
  std::vector<std::pair<Explanation, Statement>> all;
  auto add = [&](std::string name, std::string text) -> Statement& {
    return all.emplace_back(Explanation{std::move(name), std::move(text)}, s).second;
  };
  if (!s.guard.empty()) {
    add("guard-ignored", fmt::format("the guard of `{}` is ignored", s.word)).guard.clear();
    add("guard-inverted", fmt::format("the guard of `{}` is inverted", s.word)).guard_negated = !s.guard_negated;
  }
  for (const char* modifier : {".ftz", ".sat", ".relu", ".NaN"}) {
    if (contains(s.word + ".", std::string(modifier) + "."))
      add(fmt::format("{}-dropped", modifier + 1), fmt::format("the `{}` of `{}` is dropped", modifier, s.word)).word =
          replace_all(s.word, modifier, "");
  }
  if (const std::string other = replace_all(replace_all(replace_all(s.word, ".s", ".?"), ".u", ".s"), ".?", ".u");
      other != s.word && find_form(other) != nullptr)
    add("wrong-sign:" + family_of(s.word), fmt::format("`{}` is taken for `{}`", s.word, other)).word = other;
  if (s.mnemonic() == "neg" || s.mnemonic() == "abs" || s.mnemonic() == "not") {
    const Form* form = find_form(s.word);
    const u32 bytes = form != nullptr ? info(form->operands[0].pool).bytes : 4;
    add(fmt::format("{}-dropped", s.mnemonic()), fmt::format("`{}` leaves its operand as it is", s.word)).word =
        "mov." + bit_type(bytes);
  }
  add("skipped:" + family_of(s.word), fmt::format("`{}` has no effect", s.word)) = kDeleted;
  return all;
}

}  // namespace

std::vector<Explanation> explain(const Program& program, const Results& actual) {
  std::vector<Explanation> found;
  if (count_tested(program) > kMostExplained || gives(program, actual)) return found;
  each_tested(program, [&](At at, const Statement& s) {
    for (auto& [explanation, statement] : misreadings(s)) {
      Program changed = program;
      at.in(changed) = std::move(statement);
      if (std::ranges::count(found, explanation.name, &Explanation::name) == 0 && gives(changed, actual))
        found.push_back(explanation);
    }
  });
  std::ranges::stable_sort(found, {}, &Explanation::is_loose);
  return found;
}

}  // namespace warpsmith::ptx
