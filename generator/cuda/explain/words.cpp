#include "generator/cuda/explain/words.hpp"

#include "generator/cuda/emit/expression.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/triggers/constructs.hpp"
#include "generator/cuda/triggers/triggers.hpp"

namespace warpsmith {
namespace {

std::string noun_for(const Expr& e) {
  static const std::map<std::string, std::string> nouns{
      {"add", "addition"}, {"sub", "subtraction"}, {"neg", "negation"},   {"mul", "multiplication"},
      {"div", "division"}, {"rem", "remainder"},   {"and", "and"},        {"or", "or"},
      {"xor", "xor"},      {"not", "complement"},  {"shl", "left shift"}, {"shr", "right shift"}};
  if (e.op->family.ends_with("compare")) return "comparison";
  const auto found = nouns.find(trait_of(e).starts_with("neg") ? "neg" : e.op->name);
  return found == nouns.end() ? "" : found->second;
}

/// Of several instructions, the last that is no move.
std::string mnemonic(std::string_view ptx) {
  std::string_view found;
  while (!ptx.empty()) {
    ptx.remove_prefix(std::min(ptx.find_first_not_of("{}; \n"), ptx.size()));
    const std::string_view word = ptx.substr(0, ptx.find_first_of(" ;"));
    const bool is_instruction = !word.empty() && std::islower(static_cast<unsigned char>(word[0])) != 0;
    if (is_instruction && (found.empty() || !word.starts_with("mov."))) found = word;
    ptx.remove_prefix(std::min(ptx.find(';'), ptx.size()));
  }
  return std::string(found);
}

/// The first function that the text calls.
std::string callee(std::string_view text) {
  auto in_name = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (size_t end = text.find('('); end != std::string_view::npos; end = text.find('(', end + 1)) {
    size_t start = end;
    while (start > 0 && in_name(text[start - 1])) --start;
    if (start != end) return std::string(text.substr(start, end - start));
  }
  return "";
}

u32 leaves_in(const Program& program, const Type& type) {
  return static_cast<u32>(layout_of(program, type).leaves.size());
}

std::string path_to(const Program& program, const Type& type, u32 leaf) {
  if (type.is_array()) {
    const u32 each = leaves_in(program, type.element());
    return fmt::format("[{}]{}", leaf / each, path_to(program, type.element(), leaf % each));
  }
  for (size_t id = 0; type.is_record(); ++id) {
    const Type& member = program.record(type).fields.at(id).type;
    if (leaf < leaves_in(program, member))
      return "." + field_name(program.record(type), id) + path_to(program, member, leaf);
    leaf -= leaves_in(program, member);
  }
  return "";
}

}  // namespace

std::string words_for(const Expr& e) {
  if (e.kind == ExprKind::Select) return "a `?:`";
  if (e.kind == ExprKind::Cast) return fmt::format("a conversion to `{}`", info(e.type.scalar).cuda);
  if (e.kind != ExprKind::Apply) return "a value";
  const Operation& op = *e.op;
  if (op.effect == Effect::Driver && op.cuda.empty()) return "`" + op.family + "`";
  if (!op.ptx.empty()) return "`" + mnemonic(op.ptx) + "`";
  if (const std::string name = callee(op.cuda); !name.empty()) return "`" + name + "`";
  if (op.name.starts_with("to_")) return fmt::format("a conversion to `{}`", info(op.result).cuda);
  std::string noun = noun_for(e);
  if (noun.empty()) return "`" + op.name + "`";
  if (is_float(op.params[0])) {
    noun = fmt::format("`{}` {}", info(op.params[0]).cuda, noun);
  } else if (width(op.params[0]) > 32) {
    noun = fmt::format("{}-bit {}", width(op.params[0]), noun);
  }
  return (noun.starts_with('a') || noun.starts_with('o') || noun.starts_with('x') ? "an " : "a ") + noun;
}

std::string words_for_trait(const Program* program, const std::string& trait) {
  std::string words;
  if (program != nullptr) {
    each_expr(*program, [&](const Expr& e) {
      if (words.empty() && trait_of(e) == trait) words = words_for(e);
    });
  }
  if (!words.empty()) return words;
  if (const Construct* construct = find_construct(trait)) return std::string(construct->description);
  for (const Operation& op : operations()) {
    if (op.family == trait || op.family + "64" == trait) return words_for({.kind = ExprKind::Apply, .op = &op});
  }
  return "`" + trait + "`";
}

std::string element_name(const Program& program, u32 global, u32 leaf) {
  const Variable& variable = program.globals.at(global);
  // A buffer is a flat pointer, also where the program has rows in it.
  const Type type = is_buffer(variable.storage) ? variable.type.base().array(variable.type.count()) : variable.type;
  return global_name(program, global) + path_to(program, type, leaf);
}

}  // namespace warpsmith
