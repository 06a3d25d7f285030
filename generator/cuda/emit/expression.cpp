#include "generator/cuda/emit/expression.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/emit/records.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

std::string numbered(std::string_view stem, size_t n) {
  return n == 0 ? std::string(stem) : fmt::format("{}{}", stem, n + 1);
}

std::vector<std::string> name_locals(const Function& function) {
  std::vector<bool> counter(function.locals.size());
  each_stmt(function.body, [&](const Stmt& s) {
    if (s.kind == StmtKind::For) counter[s.exprs[0].id] = true;
  });
  std::map<std::string_view, size_t> used;
  auto next = [&](std::string_view letters, std::string_view stem) {
    const size_t n = used[stem]++;
    return n < letters.size() ? std::string(1, letters[n]) : numbered(stem, n);
  };
  std::vector<std::string> names;
  for (size_t id = 0; id < function.locals.size(); ++id) {
    const Type& type = function.locals[id].type;
    if (type.pointer) {
      names.push_back(next("", "ptr"));
    } else if (!type.is_scalar()) {
      names.push_back(next("", type.is_array() ? "arr" : "rec"));
    } else {
      names.push_back(counter[id] ? next("ijmn", "i") : next("abcdefgh", "v"));
    }
  }
  return names;
}

std::string real_literal(std::string digits, std::string_view suffix) {
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return digits.append(suffix);
}

bool repeats_operand(std::string_view spelling) {
  return std::ranges::any_of(std::views::iota(size_t{0}, static_cast<size_t>(std::ranges::count(spelling, '{'))),
                             [&](size_t i) {
                               const std::string slot = fmt::format("{{{}}}", i);
                               return spelling.find(slot) != spelling.rfind(slot);
                             });
}

/// The `+` of "{0} + {1}"; empty if the operation is not a bare binary operator.
std::string_view binary_operator(const Expr& e) {
  if (e.kind != ExprKind::Apply || e.guarded) return "";
  const std::string_view cuda = e.op->cuda;
  return cuda.starts_with("{0} ") && cuda.ends_with(" {1}") && cuda.size() <= 10 ? cuda.substr(4, cuda.size() - 8) : "";
}

bool is_promotion(const Expr& e) {
  return e.kind == ExprKind::Cast && e.spelling == nullptr && e.type == Scalar::I32 &&
         width(e.args[0].type.scalar) < 32;
}

}  // namespace

std::string asm_statement(const Operation& op) {
  auto constraint = [](Scalar s) {
    if (is_float(s) || s == Scalar::Approx) return s == Scalar::F32 ? 'f' : 'd';
    return "hrl"[width(s) / 32];
  };
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  if (op.result != Scalar::Void) outputs.push_back(fmt::format("\"={}\"(r)", constraint(op.result)));
  bool memory = op.effect == Effect::Sync || op.effect == Effect::Fence;
  for (size_t i = 0; i < op.params.size(); ++i) {
    const Passing passing = passing_of(op, i);
    const std::string name = operand_name(i);
    const bool written = passing.mode == Passing::Mode::Write;
    if (!takes_pointer(op, i)) {
      inputs.push_back(fmt::format("\"{}\"({})", constraint(op.params[i]), name));
    } else if (passing.by_address || !passing.is_array()) {
      memory = true;
      inputs.push_back(passing.is_shared() ? fmt::format("\"r\"((unsigned)__cvta_generic_to_shared({}))", name)
                                           : fmt::format("\"l\"({})", name));
    } else {
      for (u32 element = 0; element < passing.slots; ++element) {
        (written ? outputs : inputs)
            .push_back(fmt::format("\"{}{}\"({}[{}])", written ? "=" : "", constraint(op.params[i]), name, element));
      }
    }
  }
  auto list = [](const std::vector<std::string>& items) {
    return items.empty() ? std::string(":") : fmt::format(": {} ", fmt::join(items, ", "));
  };
  const std::string lists = list(outputs) + list(inputs);
  return fmt::format(R"(asm{}("{}" {});)", memory || op.effect == Effect::Warp ? " volatile" : "", op.ptx,
                     memory ? lists + R"(: "memory")" : lists.substr(0, lists.size() - 1));
}

std::string operand_name(size_t operand) { return {static_cast<char>('a' + operand)}; }

std::string operand_declaration(const Operation& op, size_t operand) {
  return fmt::format("{}{}{} {}", passing_of(op, operand).is_const() ? "const " : "", info(op.params[operand]).cuda,
                     takes_pointer(op, operand) ? "*" : "", operand_name(operand));
}

std::string type_name(const Program& program, const Type& type) {
  std::string name(info(type.scalar).cuda);
  if (type.record >= 0) {
    const Record& record = program.record(type);
    name = numbered("Record", static_cast<size_t>(type.record));
    if (record.kind == RecordKind::Vector) {
      constexpr std::array stems{"",         "",          "char", "uchar", "short", "ushort", "int",   "uint",
                                 "longlong", "ulonglong", "",     "",      "",      "",       "float", "double"};
      name = fmt::format("{}{}", stems.at(static_cast<size_t>(record.fields[0].type.scalar)), record.fields.size());
    }
  }
  return fmt::format("{}{}{}", type.readonly ? "const " : "", name, type.pointer ? "*" : "");
}

std::string declaration(const Program& program, const Type& type, std::string_view name) {
  std::string text = fmt::format("{} {}", type_name(program, type), name);
  for (u32 dim : type.dims) {
    if (dim != 0) text += fmt::format("[{}]", dim);
  }
  return text;
}

std::string declare(const Program& program, const Variable& variable, std::string_view name) {
  return (variable.qualifier == Qualifier::Volatile ? "volatile " : "") + declaration(program, variable.type, name);
}

std::optional<Form> function_form(const Program& program, u32 id) {
  const Function& function = program.functions[id];
  return form_of({.kind = Node::Kind::Function, .program = program, .function = &function, .id = id},
                 function.spelling);
}

std::string field_name(const Record& record, size_t id) {
  return record.kind == RecordKind::Vector ? std::string(1, "xyzw"[id]) : fmt::format("f{}", id);
}

std::string function_name(u32 id) { return numbered("func", id); }

std::string literal(Scalar type, Bits value) {
  using enum Scalar;
  if (type == Bool) return value != 0 ? "true" : "false";
  if (type == F32) return real_literal(fmt::format("{}", from_bits<float>(value)), "f");
  if (type == F64) return real_literal(fmt::format("{}", from_bits<double>(value)), "");
  const i128 number = integer_value(value, type);
  if (width(type) < 32) return fmt::format("({}){}", info(type).cuda, number);
  if (width(type) == 128) {
    if (value >> 64 == 0) return fmt::format("({}){}", info(type).cuda, literal(U64, value));
    return fmt::format("({})((unsigned __int128){} << 64 | {})", info(type).cuda, literal(U64, value >> 64),
                       literal(U64, low_bits(value, 64)));
  }
  const std::string suffix = std::string(is_signed(type) ? "" : "u") + (width(type) == 64 ? "ll" : "");
  // The most negative number has no literal: its magnitude does not fit the type.
  if (is_signed(type) && value == Bits{1} << (width(type) - 1)) return fmt::format("({}{} - 1)", number + 1, suffix);
  return number > -1024 && number <= 1024 ? fmt::format("{}{}", number, suffix)
                                          : fmt::format("{:#x}{}", number, suffix);
}

ExpressionPrinter::ExpressionPrinter(const Program& program, const Function& function, Helpers& helpers)
    : program_(program), function_(function), helpers_(helpers), names_(name_locals(function)) {}

ExpressionPrinter::Binding ExpressionPrinter::binding_of(std::string_view spelling) {
  int depth = 0;
  for (char c : spelling) {
    depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
    if (c == ' ' && depth == 0) return Binding::Binary;
  }
  return std::string_view("(-~!").find(spelling[0]) == std::string_view::npos ? Binding::Primary : Binding::Unary;
}

ExpressionPrinter::Text ExpressionPrinter::fill(std::string_view spelling, std::span<const Text> operands) {
  Text result{.text = "", .binding = binding_of(spelling)};
  for (size_t at = 0; at < spelling.size(); ++at) {
    if (spelling[at] != '{') {
      result.text += spelling[at];
      continue;
    }
    const size_t close = spelling.find('}', at);
    const Text& operand = operands[std::strtoul(&spelling[at + 1], nullptr, 10)];
    const std::string_view before = spelling.substr(0, at);
    const std::string_view after = spelling.substr(close + 1);
    const bool argument =
        (before.ends_with('(') || before.ends_with(", ")) && (after.starts_with(')') || after.starts_with(','));
    const bool double_minus = before.ends_with('-') && operand.text.starts_with('-');
    result.text += argument ? operand.text : operand.at_most(double_minus ? Binding::Primary : Binding::Unary);
    at = close;
  }
  return result;
}

std::string ExpressionPrinter::spelling(const Operation& op, bool guarded) {
  const std::string& direct = guarded ? op.guarded : op.cuda;
  if (!direct.empty() && !repeats_operand(direct)) return direct;
  std::string name = (guarded ? "safe_" : "") + op.name;
  if (!op.params.empty()) name += fmt::format("_{}", info(op.params[0]).name);
  std::vector<std::string> params;
  std::vector<std::string> slots;
  std::vector<Text> names;
  for (size_t i = 0; i < op.params.size(); ++i) {
    params.push_back(operand_declaration(op, i));
    slots.push_back(fmt::format("{{{}}}", i));
    names.push_back({operand_name(i)});
  }
  std::string body = op.body;
  if (!op.ptx.empty()) body = asm_statement(op);
  if (!op.ptx.empty() && op.result != Scalar::Void)
    body = fmt::format("{} r;\n{}\nreturn r;", info(op.result).cuda, body);
  if (!direct.empty()) body = fmt::format("return {};", fill(direct, names).text);
  std::string indented = "  ";
  for (char c : body) indented += c == '\n' ? "\n  " : std::string(1, c);
  helpers_.functions[name] = {fmt::format("{} {}({})", info(op.result).cuda, name, fmt::join(params, ", ")),
                              fmt::format(" {{\n{}\n}}\n", indented), is_integer_operator(op.feature)};
  return fmt::format("{}({})", name, fmt::join(slots, ", "));
}

ExpressionPrinter::Text ExpressionPrinter::print_apply(const Expr& e) {
  std::vector<Text> operands;
  for (const Expr& arg : e.args) {
    if (e.op->feature == Feature::Shift && !operands.empty()) {
      operands.push_back(subscript(arg));
    } else {
      // The guards of signed arithmetic cast their operands to unsigned, which does the work of any other cast.
      const bool wraps =
          e.guarded && e.op->feature == Feature::Arithmetic && arg.kind == ExprKind::Cast && arg.spelling == nullptr;
      operands.push_back(print(wraps || (!binary_operator(e).empty() && is_promotion(arg)) ? arg.args[0] : arg));
    }
  }
  return fill(spelling(*e.op, e.guarded), operands);
}

ExpressionPrinter::Text ExpressionPrinter::subscript(const Expr& e) {
  if (e.kind == ExprKind::Constant && e.value < 0x10000 && width(e.type.scalar) >= 32)
    return {fmt::format("{}", e.value)};
  return print(e);
}

ExpressionPrinter::Text ExpressionPrinter::print_index(const Expr& e) {
  const Expr& base = e.args[0];
  const Text position = subscript(e.args[1]);
  if (base.type.is_pointer() && position.text == "0")
    return {"*" + print(base).at_most(Binding::Unary), Binding::Unary};
  const bool buffer_row = base.kind == ExprKind::Index && base.args[0].kind == ExprKind::Global &&
                          is_buffer(program_.globals[base.args[0].id].storage);
  if (!buffer_row) return {fmt::format("{}[{}]", print(base).at_most(Binding::Primary), position.text)};
  // A buffer is a flat pointer, also where the program has rows in it.
  const Expr& row = base.args[1];
  const u32 columns = base.type.dims[0];
  const std::string start = row.kind == ExprKind::Constant
                                ? fmt::format("{}", static_cast<u32>(row.value) * columns)
                                : fmt::format("{} * {}", print(row).at_most(Binding::Unary), columns);
  return {fmt::format("{}[{}]", global_name(program_, base.args[0].id),
                      start == "0" ? position.text : start + " + " + position.at_most(Binding::Unary))};
}

ExpressionPrinter::Text ExpressionPrinter::print_call(const Expr& e) {
  std::string callee = function_name(e.id);
  std::span args(e.args);
  const std::optional<Form> form = function_form(program_, e.id);
  if (!form && !program_.functions[e.id].targets.empty()) {
    callee += "[" + subscript(args[0]).text + "]";
    args = args.subspan(1);
  }
  std::vector<std::string> texts;
  for (const Expr& arg : args) texts.push_back(value(arg));
  const std::string list = fmt::format("{}", fmt::join(texts, ", "));
  if (!form) return {fmt::format("{}({})", callee, list)};
  auto first_type = [&] { return type_name(program_, program_.functions[e.id].locals.at(0).type); };
  return {helpers_.write(form->use, *form, {{"name", fixed(callee)}, {"args", fixed(list)}, {"T", first_type}})};
}

bool ExpressionPrinter::is_bit_field(const Expr& e) const {
  return e.kind == ExprKind::Field && program_.record(e.args[0].type).fields[e.id].bits != 0;
}

Qualifier ExpressionPrinter::qualifier(const Expr& place) const {
  const Variable* variable = variable_of(program_, function_, place);
  return variable == nullptr ? Qualifier::None : variable->qualifier;
}

Node ExpressionPrinter::variable_node(const Expr& variable) const {
  return {.kind = Node::Kind::Variable,
          .program = program_,
          .function = variable.kind == ExprKind::Local ? &function_ : nullptr,
          .id = variable.id};
}

ExpressionPrinter::Text ExpressionPrinter::print_variable(const Expr& e) {
  const std::string name = e.kind == ExprKind::Local ? names_[e.id] : global_name(program_, e.id);
  const Node node = variable_node(e);
  const std::optional<Form> form = form_of(node, node.variable().spelling);
  return {form ? expand(form->use, variable_words(node, name)) : name};
}

std::string ExpressionPrinter::declared(u32 local, const Expr* first) {
  const Node node = variable_node({.kind = ExprKind::Local, .id = local});
  const Variable& variable = node.variable();
  if (const std::optional<Form> form = form_of(node, variable.spelling)) {
    Words words = variable_words(node, names_[local]);
    words["value"] = [&] { return first != nullptr ? value(*first) : literal(variable.type.scalar, 0); };
    return helpers_.write(form->text, *form, words);
  }
  const std::string text = declare(program_, variable, names_[local]);
  return first == nullptr ? text : text + " = " + (variable.type.pointer ? value(*first) : converted(*first));
}

ExpressionPrinter::Text ExpressionPrinter::print_place(const Expr& e) {
  if (e.kind == ExprKind::Local || e.kind == ExprKind::Global) return print_variable(e);
  if (e.kind == ExprKind::Index) return print_index(e);
  return {print_place(e.args[0]).at_most(Binding::Primary) + field_access(program_, e.args[0].type) +
          field_name(program_.record(e.args[0].type), e.id)};
}

ExpressionPrinter::Text ExpressionPrinter::print(const Expr& e) {
  const std::optional<Form> form = spelled(e);
  return form ? print_spelled(e, *form) : print_plain(e);
}

ExpressionPrinter::Text ExpressionPrinter::print_plain(const Expr& e) {
  auto cast_to_type = [&](const Text& inner) {
    return Text{fmt::format("({}){}", type_name(program_, e.type), inner.at_most(Binding::Unary)), Binding::Unary};
  };
  switch (e.kind) {
    case ExprKind::Constant: {
      std::string text = literal(e.type.scalar, e.value);
      const Binding binding = binding_of(text);
      return {std::move(text), binding};
    }
    case ExprKind::Builtin: {
      constexpr std::array names{"t",           "gid",        "lane",       "threadIdx.x", "threadIdx.y",
                                 "threadIdx.z", "blockIdx.x", "blockDim.x", "blockDim.y",  "gridDim.x"};
      return {static_cast<Builtin>(e.id) == Builtin::GlobalThread && program_.shape.grid == 1 ? "t" : names.at(e.id)};
    }
    case ExprKind::Apply: return print_apply(e);
    case ExprKind::Cast: return cast_to_type(print(e.args[0]));
    case ExprKind::Select:
      return fill("{0} ? {1} : {2}", std::array{print(e.args[0]), print(e.args[1]), print(e.args[2])});
    case ExprKind::Address: return {"&" + print_place(e.args[0]).at_most(Binding::Unary), Binding::Unary};
    case ExprKind::Call: return print_call(e);
    default:
      // A narrow bit-field would be promoted to int, whatever its declared type.
      if (is_bit_field(e)) return cast_to_type(print_place(e));
      if (e.type.is_scalar() && qualifier(e) == Qualifier::Ldg) return {"__ldg(&" + place(e) + ")"};
      return print_place(e);
  }
}

std::string ExpressionPrinter::converted(const Expr& e) {
  return value(e.kind == ExprKind::Cast && e.spelling == nullptr && (e.type.is_scalar() || e.type.scalar == Scalar::U8)
                   ? e.args[0]
                   : e);
}

std::string ExpressionPrinter::assignment(const Expr& to, const Expr& from) {
  if (to.kind == ExprKind::Local) {
    const Node node = variable_node(to);
    if (const auto form = form_of(node, node.variable().spelling); form && !form->store.empty()) {
      Words words = variable_words(node, names_[to.id]);
      words["value"] = fixed(value(from));
      return expand(form->store, words);
    }
  }
  const std::string_view sign = binary_operator(from);
  if (sign.empty() || from.spelling != nullptr || from.type == Scalar::Bool || from.args[0] != to || is_bit_field(to) ||
      qualifier(to) == Qualifier::Volatile) {
    return place(to) + " = " + (to.type.pointer ? value(from) : converted(from));
  }
  const Expr& step = from.args[1];
  if (to.kind == ExprKind::Local && to.type.is_int() && step.kind == ExprKind::Constant && step.value == 1 &&
      (sign == "+" || sign == "-")) {
    return fmt::format("{0}{1}{1}", place(to), sign);
  }
  return fmt::format("{} {}= {}", place(to), sign, value(step));
}

}  // namespace warpsmith
