#include "generator/ptx/triggers/triggers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {
namespace {

struct Construct {
  std::string_view name;
  std::string_view words;
};
constexpr std::array kConstructs = std::to_array<Construct>({{"ptx-loop", "a loop"},
                                                             {"ptx-branch", "a branch"},
                                                             {"ptx-jump-table", "`brx.idx`"},
                                                             {"ptx-exit", "an early exit"},
                                                             {"ptx-call", "a call"},
                                                             {"ptx-indirect-call", "a call through a pointer"},
                                                             {"ptx-register-limit", "`.maxnreg`"}});

/// No trait of CUDA has a dot or this prefix.
std::string trait_of(std::string_view word) {
  const std::string family = family_of(word);
  return contains(family, ".") ? family : "ptx-" + family;
}

std::string trait_at(const Body& body, size_t index) {
  const Statement& s = body[index];
  const std::string_view mnemonic = s.mnemonic();
  if (mnemonic == "bra") {
    const auto earlier = std::span(body).first(index);
    const bool back = std::ranges::any_of(
        earlier, [&](const Statement& l) { return l.kind == Statement::Kind::Label && l.word == s.rest(); });
    return back ? "ptx-loop" : "ptx-branch";
  }
  if (mnemonic == "call")
    return s.operands.empty() || s.operands.size() == 1 || s.operands.back().kind == Operand::Kind::List
               ? "ptx-call"
               : "ptx-indirect-call";
  if (mnemonic == "brx") return "ptx-jump-table";
  if (mnemonic == "exit" || mnemonic == "ret") return "ptx-exit";
  return trait_of(s.word);
}

bool is_construct(const std::string& trait) { return std::ranges::count(kConstructs, trait, &Construct::name) != 0; }

/// The size of a constant that a register could stand in for. Zero for any other operand.
u32 constant_bytes(const Statement& s, size_t operand) {
  const Form* form = s.operands[operand].kind == Operand::Kind::Number ? find_form(s.word) : nullptr;
  if (form == nullptr || operand >= form->operands.size() || form->operands[operand].kind != OperandForm::Kind::Source)
    return 0;
  return info(form->operands[operand].pool).bytes;
}

/// What ptxas knows of a value that the prologue sets.
Traits origin_of(const Statement& s, const std::map<std::string_view, Traits>& writers) {
  Traits origin{s.mnemonic() == "ld" ? kUniform : kConstant};
  each_read(s, [&](std::string_view name) {
    const auto found = writers.find(name);
    if (found != writers.end() ? found->second.empty() : name == "%tid" || name.starts_with("%lane")) origin.clear();
    if (!origin.empty() && (found == writers.end() || found->second.contains(kUniform))) origin = {kUniform};
  });
  return origin;
}

/// Whether a register is wider than the operand needs.
bool is_wide(const Function& function, const Statement& s, size_t operand) {
  const Form* form = find_form(s.word);
  return form != nullptr && operand < form->operands.size() && form->operands[operand].may_be_wider &&
         register_bytes(function, s.operands[operand].text) > info(form->operands[operand].pool).bytes;
}

/// Visits each tested instruction with its trait, and a function that gives the traits of what may have last written a
/// register. Loops are not followed back.
void each_use(const Body& body, const auto& visit) {
  std::map<std::string_view, Traits> writers;
  const Sections sections(body);
  for (const Statement& s : std::span(body).first(sections.test))
    each_written(s, [&](std::string_view name) { writers[name] = origin_of(s, writers); });
  for (size_t i = sections.test; i < sections.outputs; ++i) {
    const Statement& s = body[i];
    if (!s.is_instruction()) continue;
    const std::string trait = trait_at(body, i);
    visit(i, trait, writers);
    Traits own{trait};
    // ptxas sees through a copy.
    if (s.mnemonic() == "mov" && s.operands.size() == 2 && s.operands[1].kind == Operand::Kind::Name)
      own = writers[s.operands[1].text];
    if (s.mnemonic() == "mov" && s.operands.back().kind == Operand::Kind::Number) own = {kConstant};
    each_written(s, [&](std::string_view name) {
      if (s.guard.empty()) writers[name].clear();
      writers[name].insert(own.begin(), own.end());
    });
  }
}

/// Adds statements that give the value again, and returns their register. With `varying`, threads may seem to differ.
std::string made_opaque(const std::string& value, u32 bytes, size_t number, bool varying, std::string& before) {
  const std::string name = fmt::format("%hidden{}", number);
  const std::string type = bit_type(bytes == 0 ? 4 : bytes);
  before += fmt::format(
      ".reg .pred {0}_true; .reg .{1} {0}_zero; .reg .{2} {0}_; .reg .b32 {0}_a, {0}_b; ld.const.{1} {0}_zero, "
      "[k_zero]; "
      "ld.const.b32 {0}_a, [k_zero]; mov.u32 {0}_b, {3}; setp.le.u32 {0}_true, {0}_a, {0}_b;",
      name, type, bit_type(bytes), varying ? "%laneid" : "0");
  before += bytes == 0 ? fmt::format("and.pred {0}_, {1}, {0}_true;", name, value)
                       : fmt::format("selp.{1} {0}_, {2}, {0}_zero, {0}_true;", name, type, value);
  return name + "_";
}

/// What is to stand before the instruction, once that has been changed to hide the pair.
std::string hide_operands(Statement& s, const Function& function, const Trigger& pair,
                          const std::map<std::string_view, Traits>& writers, size_t& number) {
  std::string before;
  auto hide_register = [&](std::string& text) {
    const std::string name = text.substr(0, text.find('.'));
    const auto found = writers.find(name);
    const std::optional<u32> bytes =
        found != writers.end() && found->second.contains(pair.first) ? register_bytes(function, name) : std::nullopt;
    if (bytes && *bytes != 1 && *bytes <= 8)
      text.replace(0, name.size(), made_opaque(name, *bytes, number++, pair.first == kUniform, before));
  };
  hide_register(s.guard);
  const bool returns = s.mnemonic() == "call" && s.operands.at(0).kind == Operand::Kind::List;
  for (size_t i = writes_first_operand(s) || returns ? 1 : 0; i < s.operands.size(); ++i) {
    each_name(s.operands[i], [&](Operand& o) { hide_register(o.text); });
    if (const u32 bytes = pair.first == kConstant ? constant_bytes(s, i) : 0; bytes != 0) {
      const u64 bits = literal_in(s.operands[i].text).value_or(Literal{}).bits;
      s.operands[i] = {
          .text = made_opaque(fmt::format("{:#x}", low_bits(bits, 8 * bytes)), bytes, number++, false, before)};
    }
  }
  return before;
}

bool flushes_singles(const Statement& s) { return contains(s.word, ".ftz") && s.word.ends_with(".f32"); }

/// The instruction on operands that have been flushed already.
std::string flushed(Statement s, size_t& number) {
  std::string before;
  const Form* form = find_form(s.word);
  // `slct` flushes only its last.
  for (size_t i = s.mnemonic() == "slct" ? 3 : 1;
       form != nullptr && i < std::min(s.operands.size(), form->operands.size()); ++i) {
    if (form->operands[i].pool != Pool::F32) continue;
    const Operand own{.text = fmt::format("%hidden{}_", number++)};
    before += fmt::format(".reg .b32 {0}; mul.rn.ftz.f32 {0}, {1}, 0f3f800000;", own.text,
                          std::exchange(s.operands[i], own).text);
  }
  return before + print(s);
}

/// The instruction on registers of its own width, with conversions around it. Empty if it has no wider one.
std::string narrowed(Statement s, const Function& function, size_t& number) {
  std::string before;
  std::string after;
  const std::vector<std::string> parts = split(s.word, '.');
  const std::string guard = s.guard.empty() ? "" : fmt::format("@{}{} ", s.guard_negated ? "!" : "", s.guard);
  for (size_t i = 0; i < s.operands.size(); ++i) {
    if (!is_wide(function, s, i)) continue;
    const u32 narrow = 8 * info(find_form(s.word)->operands[i].pool).bytes;
    const u32 wide = 8 * register_bytes(function, s.operands[i].text).value_or(0);
    const std::string own = std::exchange(s.operands[i].text, fmt::format("%hidden{}_", number++));
    before += fmt::format(".reg .b{} {};", narrow, s.operands[i].text);
    const char sign = parts.at(parts.size() - (s.mnemonic() == "cvt" ? 2 : 1))[0] == 's' ? 's' : 'u';
    if (i == 0)
      after = fmt::format("{0}cvt.{1}{2}.{1}{3} {4}, {5};", guard, sign, wide, narrow, own, s.operands[i].text);
    if (i != 0) before += fmt::format("cvt.u{}.u{} {}, {};", narrow, wide, s.operands[i].text, own);
  }
  return before.empty() ? "" : before + print(s) + after;
}

/// For the names of a further hiding, which must differ from those of the earlier ones.
size_t first_free_number(const Program& program) {
  size_t free = 0;
  auto note = [&](const std::string& name) {
    // Both "%hidden" and "Hidden" have this from their second or third letter on.
    if (const size_t at = name.find("idden"); at != std::string::npos)
      free = std::max<size_t>(free, std::strtoul(name.c_str() + at + 5, nullptr, 10) + 1);
  };
  each_body(program, [&](size_t, const Body& body) {
    for (const Statement& s : body) {
      if (s.kind == Statement::Kind::Label) note(s.word);
      for (const Declaration& declared : s.declared) note(declared.name);
    }
  });
  return free;
}

bool hide_in(Function& function, Body& body, const Trigger& trigger, size_t& number) {
  std::map<size_t, std::string, std::greater<>> replacements;
  each_use(body, [&](size_t i, const std::string& trait, const auto& writers) {
    Statement s = body[i];
    if (!trigger.is_pair()) {
      if (trait == trigger.first) replacements[i] = "";
    } else if (trigger.second == kFlush) {
      if (trait == trigger.first && flushes_singles(s)) replacements[i] = flushed(s, number);
    } else if (trigger.second == kWide) {
      if (std::string text = trait == trigger.first ? narrowed(s, function, number) : ""; !text.empty())
        replacements[i] = std::move(text);
    } else if (trigger.second == kGuard) {
      if (trait != trigger.first || s.guard.empty()) return;
      const std::string jump =
          fmt::format("@{}{} bra Hidden{};", s.guard_negated ? "" : "!", std::exchange(s.guard, ""), number);
      replacements[i] = fmt::format("{} {} Hidden{}:", jump, print(s), number++);
    } else if (const std::string before =
                   trait == trigger.second ? hide_operands(s, function, trigger, writers, number) : "";
               !before.empty()) {
      replacements[i] = before + print(s);
    }
  });
  for (const auto& [i, text] : replacements) {
    body[i] = kDeleted;
    insert(body, i, text);
  }
  return !replacements.empty();
}

std::string words_for_trait(const std::string& trait, const Program* program) {
  const auto construct = std::ranges::find(kConstructs, trait, &Construct::name);
  if (construct != kConstructs.end()) return std::string(construct->words);
  std::string word;
  if (program != nullptr) {
    each_tested(*program, [&](At, const Statement& s) {
      if (word.empty() && trait_of(s.word) == trait) word = s.word;
    });
  }
  return "`" + (word.empty() ? replace_all(trait, "ptx-", "") : word) + "`";
}

}  // namespace

Triggers triggers_of(const Program& program) {
  Triggers all;
  if (std::ranges::count(program.kernel().tuning, ".maxnreg", &Statement::word) != 0) all.emplace("ptx-register-limit");
  each_body(program, [&](size_t item, const Body& body) {
    each_use(body, [&](size_t i, const std::string& trait, const auto& writers) {
      const Statement& s = body[i];
      all.emplace(trait);
      if (!s.guard.empty() && !is_construct(trait)) all.emplace(trait, kGuard);
      if (flushes_singles(s)) all.emplace(trait, kFlush);
      each_read(s, [&](std::string_view name) {
        const auto found = writers.find(name);
        for (const std::string& writer : found != writers.end() ? found->second : Traits{}) all.emplace(writer, trait);
      });
      for (size_t n = 0; n < s.operands.size(); ++n) {
        if (constant_bytes(s, n) != 0) all.emplace(kConstant, trait);
        if (is_wide(std::get<Function>(program.module.items[item]), s, n)) all.emplace(trait, kWide);
      }
    });
  });
  return all;
}

bool is_own(const std::string& trait) { return trait.starts_with("ptx-") || contains(trait, "."); }

Role role_of(const std::string& trait) {
  return trait == "ptx-mov" || trait == "ptx-branch" ? Role::Scaffolding : Role::Cause;
}

bool hide(Program& program, const Trigger& trigger) {
  if (!is_own(trigger.first)) return false;
  if (trigger == Trigger("ptx-register-limit"))
    return std::erase_if(program.kernel().tuning, [](const Statement& s) { return s.word == ".maxnreg"; }) != 0;
  size_t number = first_free_number(program);
  bool changed = false;
  each_function(program.module, [&](Function& function) {
    changed = (function.body && hide_in(function, *function.body, trigger, number)) || changed;
  });
  auto& items = program.module.items;
  const Module zero = parse(".visible .const .align 8 .b64 k_zero = 0;");
  if (changed && std::ranges::count(items, zero.items[0]) == 0) items.insert(items.begin() + 3, zero.items[0]);
  return changed;
}

std::string words_for(const Trigger& trigger, const Program* program) {
  if (trigger.first == kConstant || trigger.first == kUniform)
    return fmt::format("where {} has a {} operand", words_for_trait(trigger.second, program),
                       trigger.first == kUniform ? "uniform" : "constant");
  const std::string first = words_for_trait(trigger.first, program);
  if (trigger.second == kFlush) return fmt::format("where {} has a subnormal operand", first);
  if (trigger.second == kWide) return fmt::format("where {} has a register wider than its type", first);
  if (!trigger.is_pair() || trigger.second == kGuard)
    return fmt::format("with {}{}", first, trigger.is_pair() ? " under a guard" : "");
  return fmt::format("where the result of {} goes into {}", first, words_for_trait(trigger.second, program));
}

}  // namespace warpsmith::ptx
