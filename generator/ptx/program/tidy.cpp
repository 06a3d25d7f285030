#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {
namespace {

/// The names that statements mention. It holds views into them.
class Mentions {
 public:
  void add(const Statement& s) {
    auto note = [&](std::string_view name) { names_.insert(name); };
    each_read(s, note);
    each_written(s, note);
    for (const Operand& operand : s.operands) {
      if (operand.kind == Operand::Kind::Other) loose_.push_back(operand.text);
    }
    for (const Declaration& d : s.declared) {
      if (!d.initializer.empty()) loose_.push_back(d.initializer);
    }
  }

  [[nodiscard]] bool has(std::string_view name) const {
    return names_.contains(name) ||
           std::ranges::any_of(loose_, [&](std::string_view text) { return has_word(text, name); });
  }

  /// For `name<N>`: one more than the highest that is used.
  [[nodiscard]] u32 used_of(const Declaration& d) const {
    u32 count = d.registers.value_or(0);
    while (count != 0 && !has(d.name + std::to_string(count - 1))) --count;
    return count;
  }

 private:
  std::unordered_set<std::string_view> names_;
  std::vector<std::string_view> loose_;  ///< Text that the parser does not take apart.
};

/// Marks what is dead, and returns the names of all the rest.
Mentions find_dead(const Body& body, std::vector<bool>& dead) {
  Mentions later;
  const Sections sections(body);
  for (size_t i = body.size(); i-- > 0;) {
    const Statement& s = body[i];
    dead[i] = s == kDeleted || (i < sections.test && writes_first_operand(s) && s.mnemonic() != "atom");
    each_written(s, [&](std::string_view name) { dead[i] = dead[i] && !later.has(name); });
    if (!dead[i] && s.word != ".branchtargets" && s.word != ".calltargets") later.add(s);
  }
  // A list of targets goes with its label, and only then do its own labels.
  for (size_t i = 1; i < body.size(); ++i) {
    if (body[i].kind != Statement::Kind::Directive || body[i].word == ".pragma" ||
        body[i - 1].kind != Statement::Kind::Label)
      continue;
    dead[i] = !later.has(body[i - 1].word);
    if (!dead[i]) later.add(body[i]);
  }
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i].kind == Statement::Kind::Label) dead[i] = !later.has(body[i].word);
  }
  return later;
}

/// ptxas refuses the arguments and results of a call that is gone, even where no thread comes.
void drop_lone_parameters(Body& body) {
  size_t start = body.size();
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i].kind == Statement::Kind::Open) start = i;
    if (body[i].is_instruction() && body[i].mnemonic() == "call") start = body.size();
    if (body[i].kind != Statement::Kind::Close || start > i) continue;
    std::set<std::string> names;
    for (Statement& s : std::span(body).subspan(start, i - start)) {
      const bool declares = !s.declared.empty() && s.declared[0].space == "param";
      for (const Declaration& d : declares ? s.declared : std::vector<Declaration>{}) names.insert(d.name);
      if (declares || std::ranges::any_of(s.operands, [&](const Operand& o) { return names.contains(o.text); }))
        s = kDeleted;
    }
    start = body.size();
  }
}

void tidy_body(Body& body) {
  drop_lone_parameters(body);
  std::vector<bool> dead(body.size());
  const Mentions used = find_dead(body, dead);
  std::vector<std::vector<Declaration>> declared(body.size());
  for (size_t i = 0; i < body.size(); ++i) {
    for (Declaration d : body[i].declared) {
      if (d.registers) d.registers = used.used_of(d);
      if (d.registers ? d.registers != 0 : used.has(d.name)) declared[i].push_back(std::move(d));
    }
  }
  Body kept;
  kept.reserve(body.size());
  for (size_t i = 0; i < body.size(); ++i) {
    Statement& s = body[i];
    s.declared = std::move(declared[i]);
    if (dead[i] || (s.kind == Statement::Kind::Declaration && s.declared.empty())) continue;
    const bool ends_empty_scope =
        s.kind == Statement::Kind::Close && !kept.empty() && kept.back().kind == Statement::Kind::Open;
    ends_empty_scope ? kept.pop_back() : kept.push_back(std::move(s));
  }
  body = std::move(kept);
}

/// Functions and variables are declared before they are used.
void drop_unused_globals(Program& program) {
  auto& items = program.module.items;
  Mentions used;
  std::vector<bool> dead(items.size());
  for (size_t i = items.size(); i-- > 0;) {
    if (const auto* s = std::get_if<Statement>(&items[i])) {
      dead[i] = !s->declared.empty() &&
                std::ranges::none_of(s->declared, [&](const Declaration& d) { return used.has(d.name); });
      if (!dead[i]) used.add(*s);
      continue;
    }
    const Function& function = std::get<Function>(items[i]);
    auto has_name = [&](const auto& item) {
      return std::holds_alternative<Function>(item) && std::get<Function>(item).name == function.name;
    };
    dead[i] = !function.kernel && !used.has(function.name) && std::ranges::count_if(items, has_name) == 1;
    for (size_t n = 0; !dead[i] && function.body && n < function.body->size(); ++n) used.add((*function.body)[n]);
  }
  std::vector<Declaration>& parameters = program.kernel().parameters;
  for (size_t i = parameters.size(); i-- > 0;) {
    // Whoever launches a program that has no launch of its own counts on its parameters.
    if (used.has(parameters[i].name) || program.launches.empty()) continue;
    parameters.erase(parameters.begin() + static_cast<std::ptrdiff_t>(i));
    for (warpsmith::Launch& launch : program.launches)
      launch.arguments.erase(launch.arguments.begin() + static_cast<std::ptrdiff_t>(i));
  }
  for (size_t i = items.size(); i-- > 0;) {
    if (dead[i]) items.erase(items.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void lower_header(Program& program) {
  // What the grammar writes beside the table's forms, by the architecture that it needs.
  static const std::unordered_map<std::string_view, u32> others{
      {"bra", 70},  {"brx", 70}, {"call", 70},     {"ret", 70}, {"exit", 70},    {"trap", 70},
      {"cvta", 70}, {"st", 70},  {"isspacep", 70}, {"cp", 80},  {"mbarrier", 90}};
  constexpr u32 kLeastArch = 75;
  constexpr u32 kLeastToolkit = 1200;
  u32 arch = kLeastArch;
  u32 toolkit = kLeastToolkit;
  bool all_known =
      std::ranges::none_of(program.kernel().tuning, [](const Statement& s) { return contains(s.word, "cluster"); });
  each_body(program, [&](size_t, const Body& body) {
    for (const Statement& s : body) {
      if (!s.is_instruction()) continue;
      const Form* form = find_form(s.word);
      const auto other = others.find(s.mnemonic());
      all_known = all_known &&
                  (form != nullptr || (other != others.end() && !contains(s.word, "bulk") && !contains(s.word, "::")));
      if (form != nullptr || all_known) arch = std::max(arch, form != nullptr ? form->arch : other->second);
      if (form != nullptr) toolkit = std::max(toolkit, form->toolkit);
    }
  });
  // With an instruction whose needs are not known, the header can only rise.
  const Platform before = all_known ? Platform{.arch = 0, .toolkit = 0} : needs_of(program.module);
  for (auto& item : program.module.items) {
    auto* s = std::get_if<Statement>(&item);
    if (s != nullptr && s->word == ".version" && toolkit > std::max(before.toolkit, all_known ? 0 : kLeastToolkit))
      s->operands.at(0).text = fmt::format("8.{}", toolkit % 100);
    if (s != nullptr && s->word == ".target" && arch > std::max(before.arch, all_known ? 0 : kLeastArch))
      s->operands.at(0).text = fmt::format("sm_{}", arch);
  }
}

}  // namespace

void tidy(Program& program) {
  each_function(program.module, [](Function& function) {
    if (function.body) tidy_body(*function.body);
  });
  drop_unused_globals(program);
  lower_header(program);
}

}  // namespace warpsmith::ptx
