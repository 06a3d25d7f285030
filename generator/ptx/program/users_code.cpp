#include "generator/ptx/program/users_code.hpp"

#include <set>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {
namespace {

void each_instruction_of(Module& module, const std::function<void(Statement&)>& visit) {
  each_function(module, [&](Function& function) {
    for (size_t i = 0; function.body && i < function.body->size(); ++i) {
      if ((*function.body)[i].is_instruction()) visit((*function.body)[i]);
    }
  });
}

bool has_part(const Statement& s, std::initializer_list<std::string_view> wanted) {
  const std::vector<std::string> parts = split(s.word, '.');
  return std::ranges::find_first_of(parts, wanted) != parts.end();
}

}  // namespace

void mark_private(Program& program, std::string_view origin) {
  if (std::optional<Body>& body = program.kernel().body)
    insert(*body, 0, fmt::format("//! {}\n//! made from {}\n", kPrivateNote, origin));
}

bool is_private(const Program& program) {
  const std::optional<Body>& body = program.kernel().body;
  return body && std::ranges::count(*body, Statement{Statement::Kind::Note, std::string(kPrivateNote)}) != 0;
}

void pin_roundings(Module& module) {
  each_instruction_of(module, [](Statement& s) {
    if (has_word("add sub mul", s.mnemonic()) && !has_part(s, {"rn", "rz", "rm", "rp"}) &&
        has_part(s, {"f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64"}))
      s.word.insert(s.mnemonic().size(), ".rn");
  });
}

bool replace_approximations(Module& module) {
  bool found = false;
  each_instruction_of(module, [&](Statement& s) {
    if (!has_part(s, {"approx", "full"})) return;
    const bool has_exact_form = has_word("div rcp sqrt", s.mnemonic());
    s.word = (has_exact_form ? std::string(s.mnemonic()) + ".rn" : "abs") + s.word.substr(s.word.rfind('.'));
    found = true;
  });
  return found;
}

void set_partly_written_registers(Function& function) {
  if (!function.body) return;
  Body& body = *function.body;
  std::set<std::string_view> unset;
  std::set<std::string_view> written;
  for (const Statement& s : body) {
    if (!s.is_instruction()) continue;
    each_read(s, [&](std::string_view name) {
      if (!written.contains(name)) unset.insert(name);
    });
    if (s.guard.empty()) each_written(s, [&](std::string_view name) { written.insert(name); });
  }
  const auto start =
      std::ranges::find_if(body, [](const Statement& s) { return s.kind != Statement::Kind::Declaration; });
  const Function declared{.name = {}, .body = Body(body.begin(), start)};
  std::string text;
  for (const std::string_view name : unset) {
    if (const auto bytes = register_bytes(declared, name); bytes && *bytes != 1 && *bytes <= sizeof(u64))
      text += fmt::format("mov.{} {}, 0;", bit_type(*bytes), name);
  }
  insert(body, static_cast<size_t>(start - body.begin()), text);
}

void fit_for_unit(Module& module) {
  constexpr u32 kOldestArch = 75;
  constexpr u32 kOldestToolkit = 1200;
  bool specific = false;
  each_instruction_of(module, [&](Statement& s) {
    specific = specific || has_word("wgmma setmaxnreg tcgen05 tensormap", s.mnemonic());
    if (s.mnemonic() == "call" && s.rest() == "__assertfail") s.word = "trap", s.operands.clear();
  });
  const Platform needs = needs_of(module);
  for (auto& item : module.items) {
    auto* s = std::get_if<Statement>(&item);
    if (s == nullptr || s->operands.empty()) continue;
    if (s->word == ".version" && needs.toolkit < kOldestToolkit) s->operands[0].text = "8.0";
    if (s->word == ".target" && !specific)
      s->operands[0].text = fmt::format("sm_{}", std::max(needs.arch, kOldestArch));
  }
}

}  // namespace warpsmith::ptx
