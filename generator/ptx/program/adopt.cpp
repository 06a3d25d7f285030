#include "generator/ptx/program/adopt.hpp"

#include <fmt/format.h>

#include <map>

#include "generator/core/language.hpp"
#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/program/stored.hpp"

namespace warpsmith::ptx {
namespace {

using NewNames = std::map<std::string, std::string, std::less<>>;

/// On the text, since names also stand in initializers and expressions. A word with a dot in it is no name.
std::string renamed(std::string_view text, const NewNames& names) {
  auto in_word = [](char c) { return std::isalnum(static_cast<u8>(c)) != 0 || contains("_$%.", {&c, 1}); };
  std::string result;
  while (!text.empty()) {
    const auto length = static_cast<size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
    const std::string_view word = text.substr(0, std::max<size_t>(length, 1));
    const auto found = names.find(word);
    result += found != names.end() ? found->second : word;
    text.remove_prefix(word.size());
  }
  return result;
}

/// As kPtxSource wants them of a module that joins others.
void name_after_kernel(const Module& module, NewNames& names) {
  for (const auto& item : module.items) {
    const auto* function = std::get_if<Function>(&item);
    if (function != nullptr && function->body) names.try_emplace(function->name, fmt::format("k_f{}", names.size()));
    for (const Declaration& d : function == nullptr ? std::get<Statement>(item).declared : std::vector<Declaration>{})
      names.try_emplace(d.name, fmt::format("k_v{}", names.size()));
  }
}

void add_notes(Body& body) {
  const bool returns = !body.empty() && body.back().word == "ret" && body.back().guard.empty();
  insert(body, body.size() - (returns ? 1 : 0), fmt::format("//! {}\n", kOutputsNote));
  const auto first =
      std::ranges::find_if(body, [](const Statement& s) { return s.kind != Statement::Kind::Declaration; });
  insert(body, static_cast<size_t>(first - body.begin()), fmt::format("//! {}\n", kTestNote));
}

}  // namespace

void drop_debug_information(Program& program) {
  auto is_debug = [](const Statement& s) {
    return s.kind == Statement::Kind::Directive && has_word(".loc .file .section", s.word);
  };
  std::erase_if(program.module.items, [&](const auto& item) {
    return std::holds_alternative<Statement>(item) && is_debug(std::get<Statement>(item));
  });
  for (auto& item : program.module.items) {
    auto* s = std::get_if<Statement>(&item);
    if (s != nullptr && s->word == ".target")
      s->operands.at(0).text = replace_all(replace_all(s->operands[0].text, " ", ""), ",debug", "");
    if (auto* function = std::get_if<Function>(&item); function != nullptr && function->body)
      std::erase_if(*function->body, is_debug);
  }
}

Program adopt(std::string_view text, const std::string& kernel, std::vector<warpsmith::Launch> launches) {
  const Module given = parse(text);
  NewNames names{{kernel, std::string(kKernel)}};
  names.try_emplace(std::string(kKernel), "k_other");
  if (!launches.empty()) name_after_kernel(given, names);
  each_function(given, [&](const Function& function) {
    for (size_t i = 0; function.name == kernel && !launches.empty() && i < function.parameters.size(); ++i) {
      if (i < launches[0].arguments.size()) names[function.parameters[i].name] = launches[0].arguments[i].name;
    }
  });
  Program program{parse(renamed(print(given), names)), std::move(launches)};
  each_function(program.module, [](Function& function) {
    if (function.body && Sections(*function.body).test == 0) add_notes(*function.body);
  });
  std::ignore = program.kernel();
  if (program.launches.empty()) return program;
  std::erase_if(program.module.items, [](const auto& item) {
    const auto* function = std::get_if<Function>(&item);
    return function != nullptr && function->kernel && function->name != kKernel;
  });
  drop_debug_information(program);
  for (warpsmith::Launch& launch : program.launches) {
    if (launch.blocks() != launch.shape.grid) throw MalformedProgram("its grid has several dimensions");
  }
  // What can be stored is within the limits, and fits its launches.
  program = parse_program(to_text(program));
  tidy(program);
  return program;
}

}  // namespace warpsmith::ptx
