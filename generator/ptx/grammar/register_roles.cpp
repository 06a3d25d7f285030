#include "generator/ptx/grammar/register_roles.hpp"

#include <ranges>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {
namespace {

bool only_changes_registers(const Statement& s) {
  const Form* form = find_form(s.word);
  return form != nullptr && form->theme < Theme::Memory;
}

bool reads_memory(const Statement& s) { return has_word("ld ldu atom ldmatrix", s.mnemonic()); }
bool is_scratch(const Statement& s) { return !contains(s.word, ".global") && !contains(s.word, ".param"); }

/// Whether the operand is only a value that the instruction moves or works on.
bool is_plain_value(const Statement& s, size_t operand) {
  if (s.operands[operand].kind == Operand::Kind::Address || contains(s.word, ".param")) return false;
  if (has_word("st atom red stmatrix mma vote redux match", s.mnemonic()))
    return !contains(s.word, ".sync") || contains(s.word, ".aligned") || operand + 1 != s.operands.size();
  return only_changes_registers(s) || (s.mnemonic() == "shfl" && operand == 1);
}

bool is_same_everywhere(std::string_view special) {
  return has_word("tid ntid ctaid nctaid laneid", special.substr(1));
}

}  // namespace

RegisterRoles::RegisterRoles(const Function& function, const Body& body) {
  auto is_opaque_source = [&](std::string_view name) {
    return !register_bytes(function, name) && !(name.starts_with('%') && is_same_everywhere(name));
  };
  for (const Statement& s : body) {
    if (!s.is_instruction()) continue;
    for (size_t i = writes_first_operand(s) ? 1 : 0; i < s.operands.size(); ++i) {
      if (!is_plain_value(s, i)) each_name(s.operands[i], [&](const Operand& o) { steering.insert(o.text); });
    }
    bool hides = reads_memory(s) ? contains(s.word, ".param") && s.word.ends_with("64") && !s.word.ends_with("f64")
                                 : !only_changes_registers(s) && !has_word("shfl vote redux mma", s.mnemonic());
    if (only_changes_registers(s))
      each_read(s, [&](std::string_view name) { hides = hides || is_opaque_source(name); });
    if (hides) each_written(s, [&](std::string_view name) { opaque.emplace(name); });
    if (s.mnemonic() == "wgmma") each_written(s, [&](std::string_view name) { steering.emplace(name); });
  }

  bool scratch_steers = false;
  auto count = [&] { return steering.size() + opaque.size() + (scratch_steers ? 1 : 0); };
  for (size_t known = 0; known != count();) {
    known = count();
    for (const Statement& s : std::views::reverse(body)) {
      bool steers = scratch_steers && s.mnemonic() == "st" && is_scratch(s);
      each_written(s, [&](std::string_view name) { steers = steers || steering.contains(name); });
      scratch_steers = scratch_steers || (steers && reads_memory(s) && is_scratch(s));
      if (steers && !reads_memory(s)) each_read(s, [&](std::string_view name) { steering.emplace(name); });
    }
    for (const Statement& s : body) {
      bool hides = false;
      if (!reads_memory(s)) each_read(s, [&](std::string_view name) { hides = hides || opaque.contains(name); });
      if (hides) each_written(s, [&](std::string_view name) { opaque.emplace(name); });
    }
  }
}

}  // namespace warpsmith::ptx
