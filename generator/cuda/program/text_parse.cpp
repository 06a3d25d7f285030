#include <fmt/format.h>

#include <charconv>

#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/sexpr.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/program/validate.hpp"

namespace warpsmith {
namespace {

[[noreturn]] void fail(const Sexpr& at, std::string_view why) {
  throw MalformedProgram(fmt::format("line {}: {}", at.line, why));
}

[[noreturn]] void expected(const Sexpr& at, std::string_view what) {
  fail(at, fmt::format("expected {}, found {:?}", what, (at.is_list() ? at.head() : at.atom).substr(0, 40)));
}

const Sexpr& item(const Sexpr& list, size_t i) {
  if (i >= list.items.size()) fail(list, "the list is too short");
  return list.items[i];
}

std::span<const Sexpr> items_from(const Sexpr& list, size_t first) {
  return std::span(list.items).subspan(std::min(first, list.items.size()));
}

template <class T>
T parse_number(const Sexpr& at, std::string_view digits) {
  const bool hex = digits.starts_with("0x");
  if (hex) digits.remove_prefix(2);
  T value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, hex ? 16 : 10);
  if (error != std::errc{} || end != digits.data() + digits.size()) expected(at, "a number in range");
  return value;
}

u32 parse_u32(const Sexpr& at) { return parse_number<u32>(at, at.atom); }

/// The number in a name such as v3.
u32 parse_id(const Sexpr& at, char prefix) {
  if (!at.atom.starts_with(prefix)) expected(at, fmt::format("a name like {}0", prefix));
  return parse_number<u32>(at, at.atom.substr(1));
}

void expect_name(const Sexpr& at, char prefix, size_t id) {
  if (parse_id(at, prefix) != id) expected(at, fmt::format("{}{}", prefix, id));
}

template <class Enum, size_t N>
Enum parse_named(const Sexpr& at, const std::array<std::string_view, N>& names, std::string_view what) {
  const auto found = find_named<Enum>(names, at.is_list() ? at.head() : at.atom);
  if (!found) expected(at, what);
  return *found;
}

Type parse_type(const Sexpr& at, std::string_view text) {
  const std::string_view base = text.substr(0, text.find_first_of("*^["));
  Type type;
  if (const auto scalar = find_scalar(base)) {
    type = *scalar;
  } else if (base.starts_with('r')) {
    type = Type::of_record(parse_number<u8>(at, base.substr(1)));
  } else {
    expected(at, "a type");
  }
  text.remove_prefix(base.size());
  if (text.starts_with('*') || text.starts_with('^')) {
    type = type.pointer_to(text[0] == '^');
    text.remove_prefix(1);
  }
  for (u32& dim : type.dims) {
    const size_t close = text.find(']');
    if (!text.starts_with('[') || close == std::string_view::npos) break;
    dim = parse_number<u32>(at, text.substr(1, close - 1));
    if (dim == 0) expected(at, "an array with elements");
    text.remove_prefix(close + 1);
  }
  if (!text.empty()) expected(at, "a type");
  return type;
}

Type parse_type(const Sexpr& at) { return parse_type(at, at.atom); }

/// The name in `(as NAME)`, or in `(as NAME NODE)` for a value or a statement.
const Spelling* parse_spelling(const Sexpr& list, Node::Kind kind) {
  const Spelling* spelling = find_spelling(item(list, 1).atom);
  if (spelling == nullptr || spelling->kind != kind) expected(item(list, 1), "a spelling for this kind of node");
  if (list.items.size() > (kind == Node::Kind::Value || kind == Node::Kind::Statement ? 3 : 2))
    fail(list, "the list is too long");
  return spelling;
}

Variable parse_variable(const Sexpr& list, Storage storage) {
  Variable variable{.type = parse_type(item(list, 2)), .storage = storage};
  for (const Sexpr& part : items_from(list, 3)) {
    if (part.head() == "data") {
      auto& values = variable.data.emplace_back();
      for (const Sexpr& value : items_from(part, 1)) values.push_back(parse_number<Bits>(value, value.atom));
    } else if (part.head() == "as") {
      variable.spelling = parse_spelling(part, Node::Kind::Variable);
    } else {
      variable.qualifier = parse_named<Qualifier>(part, kQualifierNames, "a qualifier or a data list");
    }
  }
  return variable;
}

Record parse_record(const Sexpr& list, RecordKind kind) {
  Record record{.kind = kind, .fields = {}};
  for (const Sexpr& f : items_from(list, 2)) {
    if (f.head() == "as") {
      record.spelling = parse_spelling(f, Node::Kind::Record);
    } else {
      record.fields.push_back(f.is_list() ? Field{parse_type(item(f, 0)), parse_u32(item(f, 1))}
                                          : Field{parse_type(f)});
    }
  }
  return record;
}

void parse_launch(const Sexpr& list, Program& program) {
  for (const Sexpr& part : items_from(list, 1)) {
    std::span<u32> numbers;
    if (part.head() == "grid") numbers = {&program.shape.grid, 1};
    if (part.head() == "block") numbers = program.shape.block;
    if (part.head() == "bounds") numbers = program.launch_bounds;
    if (part.head() == "input-sets") numbers = {&program.input_sets, 1};
    if (numbers.empty()) expected(part, "grid, block, bounds or input-sets");
    if (part.items.size() > numbers.size() + 1) fail(part, "the list is too long");
    for (size_t i = 1; i < part.items.size(); ++i) numbers[i - 1] = parse_u32(part.items[i]);
  }
}

/// Reads a function but for its body, which is returned: expressions need all declarations first.
const Sexpr* parse_signature(const Sexpr& list, Program& program) {
  Function& function = program.functions.emplace_back();
  const bool kernel = list.head() == "kernel";
  if (!kernel) {
    expect_name(item(list, 1), 'f', program.functions.size() - 1);
    function.result = parse_type(item(list, 2));
    function.inlining = parse_named<Inlining>(item(list, 3), kInliningNames, "default, noinline or forceinline");
  }
  const Sexpr* body = nullptr;
  for (const Sexpr& part : items_from(list, kernel ? 1 : 4)) {
    if (part.head() == "body" && body == nullptr) {
      body = &part;
    } else if (part.head() == "as") {
      function.spelling = parse_spelling(part, Node::Kind::Function);
    } else if (part.head() == "targets") {
      for (const Sexpr& target : items_from(part, 1)) function.targets.push_back(parse_id(target, 'f'));
    } else if (part.head() == "local" || (part.head() == "param" && function.params == function.locals.size())) {
      expect_name(item(part, 1), 'v', function.locals.size());
      function.locals.push_back(parse_variable(part, Storage::Local));
      if (part.head() == "param") ++function.params;
    } else {
      expected(part, "parameters, then locals, then one body");
    }
  }
  return body;
}

class BodyParser {
 public:
  BodyParser(const Program& program, const Function& function) : program_(program), function_(function) {}

  [[nodiscard]] Block block(const Sexpr& list, size_t first) const {
    Block result;
    for (const Sexpr& s : items_from(list, first)) result.push_back(stmt(s));
    return result;
  }

 private:
  static Expr atom(const Sexpr& at) {
    if (const size_t colon = at.atom.find(':'); colon != std::string_view::npos) {
      const Type type = parse_type(at, at.atom.substr(colon + 1));
      const std::string_view digits = at.atom.substr(0, colon);
      if (!digits.starts_with('-')) return {.type = type, .value = parse_number<Bits>(at, digits)};
      const auto value = parse_number<i128>(at, digits);
      if (!type.is_int() || sign_extend(static_cast<Bits>(value), width(type.scalar)) != value)
        expected(at, "a number in range");
      return constant(type.scalar, value);
    }
    if (const auto which = find_named<Builtin>(kBuiltinNames, at.atom)) return builtin(*which);
    if (at.atom.starts_with('g')) return {.kind = ExprKind::Global, .id = parse_id(at, 'g')};
    if (at.atom.starts_with('v')) return {.kind = ExprKind::Local, .id = parse_id(at, 'v')};
    expected(at, "an expression");
  }

  [[nodiscard]] Expr compound(const Sexpr& list) const {
    const std::string_view head = list.head();
    Expr e{.kind = ExprKind::Apply};
    if (head == "cast") e = {.kind = ExprKind::Cast, .type = parse_type(item(list, 1))};
    if (head == "field") e = {.kind = ExprKind::Field, .id = parse_u32(item(list, 1))};
    if (head == "call") e = {.kind = ExprKind::Call, .id = parse_id(item(list, 1), 'f')};
    for (const Sexpr& arg : items_from(list, e.kind == ExprKind::Apply ? 1 : 2)) e.args.push_back(expr(arg));
    if (head == "select") e.kind = ExprKind::Select;
    if (head == "at") e.kind = ExprKind::Index;
    if (head == "address") e.kind = ExprKind::Address;
    return e;
  }

  [[nodiscard]] Expr expr(const Sexpr& at) const {
    if (at.head() == "as") {
      Expr inner = expr(item(at, 2));
      inner.spelling = parse_spelling(at, Node::Kind::Value);
      return inner;
    }
    Expr e = at.is_list() ? compound(at) : atom(at);
    try {
      if (e.kind == ExprKind::Apply) {
        const bool guarded = at.head().ends_with('!');
        e = operate(at.head().substr(0, at.head().size() - (guarded ? 1 : 0)), std::move(e.args));
        e.guarded = guarded;
      }
      e.type = derive_type(program_, function_, e);
    } catch (const MalformedProgram& error) {
      fail(at, error.what());
    }
    return e;
  }

  [[nodiscard]] Stmt stmt(const Sexpr& list) const {
    using enum StmtKind;
    if (!list.is_list()) expected(list, "a statement in parentheses");
    if (list.head() == "as") {
      Stmt inner = stmt(item(list, 2));
      inner.spelling = parse_spelling(list, Node::Kind::Statement);
      return inner;
    }
    Stmt s{.kind = parse_named<StmtKind>(list, kStmtNames, "a statement")};
    const bool numbered = s.info().numbered;
    if (numbered) s.number = parse_u32(item(list, 1));
    for (const Sexpr& part : items_from(list, numbered ? 2 : 1)) {
      std::string_view next_block = "body";
      if (s.kind == If) next_block = s.blocks.empty() ? "then" : "else";
      if (s.kind == Switch) next_block = "default";
      if (part.head() == "unroll" && s.is_loop()) {
        s.number = part.items.size() == 1 ? kUnrollFully : parse_u32(part.items[1]);
      } else if (part.head() == "case" && s.kind == Switch && s.cases.size() == s.blocks.size()) {
        s.cases.push_back(parse_u32(item(part, 1)));
        s.blocks.push_back(block(part, 2));
      } else if (part.head() == next_block) {
        s.blocks.push_back(block(part, 1));
      } else {
        s.exprs.push_back(expr(part));
      }
    }
    if (s.kind == If && s.blocks.size() == 1) s.blocks.emplace_back();
    return s;
  }

  const Program& program_;
  const Function& function_;
};

}  // namespace

Program parse_program(std::string_view text) {
  const Sexpr top = parse_sexpr(text);
  if (top.head() != kProgramTag) expected(top, kProgramTag);
  if (const u32 format = parse_u32(item(top, 1)); format == 0 || format > kProgramFormat) {
    fail(top,
         fmt::format("this warpsmith reads program formats 1 to {}, not {}; use a newer one", kProgramFormat, format));
  }
  Program program;
  std::vector<const Sexpr*> bodies;
  for (const Sexpr& part : items_from(top, 2)) {
    if (part.head() == "launch") {
      parse_launch(part, program);
    } else if (part.head() == "standard") {
      if (parse_u32(item(part, 1)) != 20) expected(item(part, 1), "the standard 20");
      program.cpp20 = true;
    } else if (part.head() == "floats") {
      program.floats = parse_named<FloatRules>(item(part, 1), kFloatRulesNames, "separate, fused or fast");
    } else if (const auto kind = find_named<RecordKind>(kRecordKindNames, part.head())) {
      expect_name(item(part, 1), 'r', program.records.size());
      program.records.push_back(parse_record(part, *kind));
    } else if (const auto storage = find_named<Storage>(kStorageNames, part.head())) {
      expect_name(item(part, 1), 'g', program.globals.size());
      program.globals.push_back(parse_variable(part, *storage));
    } else if (part.head() == "function" || (part.head() == "kernel" && &part == &top.items.back())) {
      bodies.push_back(parse_signature(part, program));
    } else {
      expected(part, "a launch, record, global or function, and the kernel last");
    }
  }
  if (top.items.back().head() != "kernel") fail(top, "the program does not end with a kernel");
  validate_declarations(program);
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (bodies[i] != nullptr)
      program.functions[i].body = BodyParser(program, program.functions[i]).block(*bodies[i], 1);
  }
  validate(program);
  return program;
}

}  // namespace warpsmith
