#include "generator/ptx/reduce/reduce.hpp"

#include "generator/ptx/program/reference.hpp"

namespace warpsmith::ptx {
namespace {

/// A load of an input is simpler than whatever has computed its value.
u64 weight_of(const Statement& s) {
  const bool loads_input = s.mnemonic() == "ld" && s.operands.size() == 2 && s.operands[1].text == "%src";
  const auto modifiers = static_cast<u64>(std::ranges::count(s.word, '.'));
  if (loads_input || (s.mnemonic() == "mov" && s.operands.back().kind == Operand::Kind::Number))
    return s.guard.empty() ? 8 : 14;
  return (s.mnemonic() == "mov" ? 20 : 30) + modifiers + (s.guard.empty() ? 0 : 6);
}

}  // namespace

std::optional<std::vector<ExpectedOutput>> PtxRules::check(const Program& program) { return try_expected(program); }

std::pair<u64, u64> PtxRules::size(const Program& program) {
  // A reader would take such a register for the cause.
  u64 code = program.module.items.size() + program.kernel().tuning.size() + (100000 * count_unset(program));
  u64 detail = 0;
  each_body(program, [&](size_t, const Body& body) {
    const Sections sections(body);
    for (size_t i = 0; i < body.size(); ++i) {
      code += body[i].kind == Statement::Kind::Directive ? 1 : 0;
      if (!body[i].is_instruction()) continue;
      code += i >= sections.test && i < sections.outputs ? weight_of(body[i]) : 2;
      for (const Operand& o : body[i].operands) {
        if (o.kind == Operand::Kind::Number)
          detail += static_cast<u64>(std::popcount(literal_in(o.text).value_or(Literal{}).bits));
      }
    }
  });
  for (const warpsmith::Launch& launch : program.launches) {
    detail += launch.shape.threads();
    for (const warpsmith::Argument& a : launch.arguments)
      detail += (2 * a.bytes.size()) - static_cast<u64>(std::ranges::count(a.bytes, '\0'));
  }
  return {code, detail};
}

size_t PtxRules::key(const Program& program) {
  std::string all = print(program.module);
  for (const warpsmith::Launch& launch : program.launches) {
    all += std::to_string(launch.shape.threads());
    for (const warpsmith::Argument& a : launch.arguments) all += a.unset ? std::to_string(a.bytes.size()) : a.bytes;
  }
  return std::hash<std::string>{}(all);
}

u64 PtxRules::sum(const Program& program) {
  u64 total = 0;
  each_body(program, [&](size_t, const Body& body) {
    for (const Statement& s : body) total += s.is_instruction() ? std::hash<std::string>{}(print(s)) : 0;
  });
  return total;
}

}  // namespace warpsmith::ptx
