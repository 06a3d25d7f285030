#include "generator/cuda/emit/spelled.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <set>

#include "generator/cuda/emit/expression.hpp"

namespace warpsmith {
namespace {

/// A name for what the spelling makes of this operation, as in "add_u32_fold".
std::string identifier(const Expr& e) {
  std::string name = (e.guarded ? "safe_" : "") + e.op->name;
  for (size_t i = 0; i < e.op->params.size(); ++i) {
    if (i == 0 || e.op->params[i] != e.op->params[0]) name += fmt::format("_{}", info(e.op->params[i]).name);
  }
  name += "_" + e.spelling->name;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace

std::string expand(std::string_view text, const Words& words) {
  std::string out;
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    size_t end = at + 1;
    while (end < text.size() && std::isalnum(static_cast<unsigned char>(text[end])) != 0) ++end;
    const auto word = words.find(text.substr(at + 1, end - at - 1));
    if (word == words.end())
      throw std::logic_error(fmt::format("a spelling has no word {}", text.substr(at, end - at)));
    out.append(text.substr(0, at)).append(word->second());
    text.remove_prefix(end);
  }
  return out.append(text);
}

Words variable_words(const Node& node, const std::string& name) {
  const Variable& v = node.variable();
  return {{"name", fixed(name)},
          {"T", fixed(type_name(node.program, v.type.base()))},
          {"count", fixed(std::to_string(v.type.count()))},
          {"id", fixed(fmt::format("{}_{}", v.spelling->name, info(v.type.scalar).name))}};
}

std::string includes_of(const Program& program) {
  std::set<std::string> headers;
  each_node(program, [&](const Node& node, const Spelling* spelling) {
    if (spelling != nullptr && is_from_library(*spelling) && form_of(node, spelling))
      headers.insert(spelling->headers.begin(), spelling->headers.end());
  });
  std::string lines;
  for (const std::string& header : headers) lines += fmt::format("#include <{}>\n", header);
  return lines;
}

std::optional<Form> ExpressionPrinter::spelled(const Expr& e) const {
  return form_of({.kind = Node::Kind::Value, .program = program_, .function = &function_, .expr = &e}, e.spelling);
}

std::string ExpressionPrinter::bindable(const Expr& e) {
  const bool is_field = any_expr(e, [](const Expr& part) { return part.kind == ExprKind::Field; });
  const bool direct = is_place(e) ? !is_field && qualifier(e) != Qualifier::Volatile
                                  : e.kind != ExprKind::Builtin && e.kind != ExprKind::Select;
  return direct ? value(e) : fmt::format("static_cast<{}>({})", type_name(program_, e.type), value(e));
}

ExpressionPrinter::Text ExpressionPrinter::print_spelled(const Expr& e, const Form& form) {
  // In `pattern`, {0} is an operand's name, {1} its type, {2} its name as a type, and {3} the operand itself.
  auto each = [&](const char* pattern, const char* between = ", ") {
    return [&e, this, pattern, between] {
      const bool prints = std::string_view(pattern).find("{3}") != std::string_view::npos;
      std::vector<std::string> parts;
      parts.reserve(e.args.size());
      for (size_t i = 0; i < e.args.size(); ++i) {
        parts.push_back(fmt::format(fmt::runtime(pattern), "xyzw"[i], type_name(program_, e.args[i].type), "XYZW"[i],
                                    prints ? value(e.args[i]) : ""));
      }
      return fmt::format("{}", fmt::join(parts, between));
    };
  };
  auto operation = [&] {
    const std::array<Text, 4> names{Text{"x"}, Text{"y"}, Text{"z"}, Text{"w"}};
    return fill(spelling(*e.op, e.guarded), names).text;
  };
  auto lvalues = [&] {
    std::vector<std::string> parts;
    parts.reserve(e.args.size());
    for (const Expr& arg : e.args) parts.push_back(bindable(arg));
    return fmt::format("{}", fmt::join(parts, ", "));
  };
  const auto& block = program_.shape.block;
  Words words{{"R", fixed(type_name(program_, e.type))},
              {"T", [&] { return type_name(program_, e.args.at(0).type); }},
              {"U", [&] { return type_name(program_, e.args.at(1).type); }},
              {"args", each("{3}")},
              {"lvalues", lvalues},
              {"op", operation},
              {"names", each("{0}")},
              {"params", each("{1} {0}")},
              {"references", each("const {1}& {0}")},
              {"autos", each("auto {0}")},
              {"captures", each("{0} = static_cast<{1}>({3})")},
              {"generic", each("{2} {0}")},
              {"classes", each("class {2}")},
              {"members", each("{1} {0}", "; ")},
              {"copies", each("{0}({0})")},
              {"value", [&] { return print_plain(e).text; }},
              {"place", [&] { return place(e); }},
              {"id", [&] { return identifier(e); }},
              {"threads", fixed(std::to_string(program_.shape.block_threads()))},
              {"x", fixed(std::to_string(block[0]))},
              {"y", fixed(std::to_string(block[1]))},
              {"z", fixed(std::to_string(block[2]))}};
  for (size_t i = 0; i < e.args.size(); ++i) words[std::to_string(i)] = [&, i] { return value(e.args[i]); };
  return {helpers_.write(form.text, form, words)};
}

std::string Helpers::write(std::string_view text, const Form& form, const Words& words) {
  std::string needed = expand(form.support, words);
  if (!needed.empty() && std::ranges::count(support, needed) == 0) support.push_back(std::move(needed));
  return expand(text, words);
}

}  // namespace warpsmith
