#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "generator/ptx/form/lexer.hpp"

namespace warpsmith::ptx {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_space(std::string_view word) {
  return is_one_of(word.substr(0, word.find(':')),
                   {".reg", ".global", ".shared", ".const", ".local", ".param", ".tex"});
}

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {
    if (text.size() > kMaxModuleBytes) throw Unsupported(fmt::format("PTX of over {} MiB", kMaxModuleBytes >> 20));
  }

  /// Both leave what they have read so far if they throw.
  void read(Module& module) {
    while (!lexer_.peek().empty()) {
      lexer_.split_directive();
      std::string linkage;
      if (is_one_of(lexer_.peek(), {".visible", ".extern", ".weak", ".common"})) linkage = word();
      if (is_one_of(lexer_.peek(), {".entry", ".func"})) {
        module.items.emplace_back(function(std::move(linkage)));
      } else if (lexer_.peek().starts_with('.')) {
        module.items.emplace_back(is_space(lexer_.peek()) ? declarations(linkage) : directive());
      } else if (!lexer_.accept(";")) {
        lexer_.refuse("a declaration");
      }
    }
  }

  /// Up to the end of the text, or to a brace that closes none of its own.
  void read(Body& body) {
    for (size_t depth = 0; read_notes(body), !lexer_.peek().empty() && (depth != 0 || lexer_.peek() != "}");) {
      if (lexer_.accept(";")) continue;
      const Statement& last = body.emplace_back(statement());
      if (last.kind == Statement::Kind::Close) --depth;
      if (last.kind == Statement::Kind::Open && ++depth >= kMaxNesting)
        throw Unsupported(fmt::format("braces over {} deep", kMaxNesting));
    }
  }

 private:
  void read_notes(Body& body) {
    std::string_view gap = lexer_.gap();
    for (size_t at = 0; (at = gap.find("//!")) != std::string_view::npos;) {
      count_statement();
      const std::string_view line = gap.substr(at, gap.find('\n', at) - at);
      body.push_back({Statement::Kind::Note, std::string(trim(line.substr(3)))});
      gap.remove_prefix(at + line.size());
    }
  }

  /// Takes a word that starts with a dot.
  std::string word() {
    if (!lexer_.peek().starts_with('.')) lexer_.refuse("a type");
    std::string taken(lexer_.take().substr(1));
    lexer_.split_directive();
    return taken;
  }

  void count_statement() {
    if (++statements_ > kMaxStatements) throw Unsupported("over two million statements");
  }

  std::string bracketed(std::string_view open, std::string_view close) {
    const char* start = lexer_.position();
    lexer_.expect(open);
    lexer_.until("");
    lexer_.expect(close);
    return std::string(lexer_.since(start));
  }

  /// All that stands before the name.
  Declaration head() {
    lexer_.split_directive();
    Declaration d{.space = word(), .type = {}, .name = {}};
    while (d.type.empty()) {
      std::string next = word();
      if (next == "attribute") {
        d.attribute = bracketed("(", ")");
      } else if (next == "align") {
        d.alignment = static_cast<u32>(lexer_.count(UINT32_MAX));
      } else {
        (is_one_of(next, {"v2", "v4", "v8"}) ? d.vector : d.type) = std::move(next);
      }
      lexer_.split_directive();
    }
    const char* start = lexer_.position();
    while (lexer_.peek().starts_with('.') || lexer_.at_number()) lexer_.take();
    d.pointer = lexer_.since(start);
    return d;
  }

  Declaration named(Declaration d) {
    count_statement();
    d.name = lexer_.name();
    if (lexer_.accept("<")) {
      d.registers = static_cast<u32>(lexer_.count(UINT32_MAX));
      lexer_.expect(">");
    }
    for (; lexer_.accept("["); lexer_.expect("]"))
      d.dimensions.push_back(lexer_.peek() == "]" ? 0 : lexer_.count(~u64{0}));
    if (lexer_.accept("=")) d.initializer = lexer_.until(",;");
    return d;
  }

  Statement declarations(const std::string& linkage) {
    Statement made{.kind = Statement::Kind::Declaration};
    Declaration shared = head();
    shared.linkage = linkage;
    do {
      made.declared.push_back(named(shared));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return made;
  }

  std::vector<Declaration> parameters() {
    std::vector<Declaration> list;
    if (!lexer_.accept("(") || lexer_.accept(")")) return list;
    do {
      list.push_back(named(head()));
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return list;
  }

  /// Some directives end with neither a semicolon nor their line.
  void take_bare_operands(std::string_view directive) {
    do {
      if (directive == ".target" || lexer_.at_number()) lexer_.take();
      while (lexer_.at_number() || lexer_.peek().starts_with('"')) lexer_.take();
      if (lexer_.accept("function_name")) lexer_.until(",");
      if (lexer_.accept("inlined_at")) take_bare_operands("");
    } while (lexer_.accept(","));
  }

  Statement directive() {
    count_statement();
    Statement made{.kind = Statement::Kind::Directive, .word = std::string(lexer_.take())};
    const char* start = lexer_.position();
    const bool ends = ends_with_semicolon(made.word);
    if (made.word == ".branchtargets") {
      made.operands = operands(";", 0);
    } else {
      if (made.word == ".section") {
        lexer_.until("{");
        bracketed("{", "}");
      } else if (ends) {
        lexer_.until(";");
      } else {
        take_bare_operands(made.word);
      }
      made.operands = {{Operand::Kind::Other, std::string(lexer_.since(start))}};
    }
    if (ends) lexer_.expect(";");
    return made;
  }

  Function function(std::string linkage) {
    Function made{.name = {}, .kernel = lexer_.take() == ".entry", .linkage = std::move(linkage)};
    if (lexer_.accept(".attribute")) made.attribute = bracketed("(", ")");
    made.results = parameters();
    made.name = lexer_.name();
    made.parameters = parameters();
    while (lexer_.peek().starts_with('.') && !is_space(lexer_.peek()) &&
           !is_one_of(lexer_.peek(), {".visible", ".extern", ".weak", ".func", ".entry"}))
      made.tuning.push_back(directive());
    if (lexer_.accept("{")) {
      read(made.body.emplace());
      lexer_.expect("}");
    }
    return made;
  }

  Statement statement() {
    count_statement();
    if (lexer_.accept("{")) return {Statement::Kind::Open};
    if (lexer_.accept("}")) return {Statement::Kind::Close};
    lexer_.split_directive();
    if (lexer_.accept(".extern")) return declarations("extern");
    if (lexer_.peek().starts_with('.')) return is_space(lexer_.peek()) ? declarations("") : directive();
    Statement made;
    if (lexer_.accept("@")) {
      made.guard_negated = lexer_.accept("!");
      made.guard = lexer_.name();
    }
    made.word = lexer_.name();
    if (made.guard.empty() && lexer_.accept(":")) return {Statement::Kind::Label, std::move(made.word)};
    made.operands = operands(";", 0);
    lexer_.expect(";");
    return made;
  }

  std::vector<Operand> operands(std::string_view close, size_t depth) {
    std::vector<Operand> list;
    if (lexer_.peek() == close) return list;
    list.reserve(4);
    do {
      count_operand();
      const Lexer start = lexer_;
      std::optional<Operand> one = operand(depth);
      if (!one || (lexer_.peek() != "," && lexer_.peek() != close)) {
        lexer_ = start;
        one = {Operand::Kind::Other, std::string(lexer_.until(",;"))};
      }
      list.push_back(std::move(*one));
    } while (lexer_.accept(","));
    return list;
  }

  void count_operand() {
    if (++operands_ > 4 * kMaxStatements) throw Unsupported("over eight million operands");
  }

  std::optional<std::string> number() {
    const bool negative = lexer_.accept("-");
    if (!lexer_.at_number()) return std::nullopt;
    return (negative ? "-" : "") + std::string(lexer_.take());
  }

  /// False if what follows the sign is no whole number.
  bool read_offset(Operand& operand) {
    if (!lexer_.accept("+") && lexer_.peek() != "-") return true;
    const std::optional<Literal> literal = literal_in(number().value_or(""));
    if (literal) operand.offset = static_cast<i64>(literal->bits);
    return literal && literal->kind == Literal::Kind::Integer;
  }

  /// Nothing for one that has no form of its own here.
  std::optional<Operand> operand(size_t depth) {
    using enum Operand::Kind;
    if (depth == 0 && (lexer_.peek() == "{" || lexer_.peek() == "(")) {
      const bool braces = lexer_.take() == "{";
      Operand made{.kind = braces ? Vector : List, .items = operands(braces ? "}" : ")", 1)};
      return lexer_.accept(braces ? "}" : ")") ? std::optional(std::move(made)) : std::nullopt;
    }
    if (lexer_.accept("[")) {
      Operand made{Address, lexer_.at_name() ? std::string(lexer_.take()) : number().value_or("")};
      if (made.text.empty() || !read_offset(made)) return std::nullopt;
      if (depth == 0 && lexer_.accept(",")) {
        if (!lexer_.accept("{")) return std::nullopt;
        made.items = operands("}", 1);
        if (made.items.empty() || !lexer_.accept("}")) return std::nullopt;
      }
      return lexer_.accept("]") ? std::optional(std::move(made)) : std::nullopt;
    }
    const bool negated = lexer_.accept("!");
    if (!lexer_.at_name()) {
      std::optional<std::string> text = negated ? std::nullopt : number();
      return text ? std::optional(Operand{Number, std::move(*text)}) : std::nullopt;
    }
    Operand made{.text = std::string(lexer_.take()), .negated = negated};
    if (!lexer_.accept("|")) return read_offset(made) ? std::optional(std::move(made)) : std::nullopt;
    if (!lexer_.at_name()) return std::nullopt;
    return Operand{.kind = Pair, .items = {std::move(made), {Name, std::string(lexer_.take())}}};
  }

  Lexer lexer_;
  size_t statements_ = 0;
  size_t operands_ = 0;
};

template <class Result>
Result read_leniently(std::string_view text) {
  Result result;
  try {
    Parser(text).read(result);
  } catch (const Unsupported&) {
    return result;
  }
  return result;
}

InitialValue read_address(Lexer& lexer) {
  InitialValue value{.generic = lexer.accept("generic")};
  if (value.generic) lexer.expect("(");
  value.symbol = lexer.name();
  if (value.generic) lexer.expect(")");
  if (lexer.accept("+")) value.number.bits = lexer.count(~u64{0});
  return value;
}

}  // namespace

Module parse(std::string_view text) {
  Module module;
  Parser(text).read(module);
  return module;
}

Module parse_leniently(std::string_view text) { return read_leniently<Module>(text); }

Body parse_statements(std::string_view text) { return read_leniently<Body>(text); }

bool ends_with_semicolon(std::string_view directive) {
  return is_one_of(directive, {".pragma", ".alias", ".branchtargets", ".calltargets", ".callprototype"});
}

std::vector<u64> numbers_of(const Statement& directive) {
  std::vector<u64> numbers;
  for (Lexer lexer(directive.rest()); lexer.at_number(); lexer.accept(","))
    numbers.push_back(literal_in(lexer.take()).value_or(Literal{}).bits);
  return numbers;
}

std::vector<InitialValue> initial_values(const Declaration& declaration) {
  std::vector<InitialValue> values;
  Lexer lexer(declaration.initializer);
  const bool list = lexer.accept("{");
  for (bool more = !lexer.peek().empty(); more; more = list && lexer.accept(",")) {
    if (lexer.at_name()) {
      values.push_back(read_address(lexer));
      continue;
    }
    const std::string sign = lexer.accept("-") ? "-" : "";
    const std::optional<Literal> number = literal_in(sign + std::string(lexer.peek()));
    if (!number) lexer.refuse("a number");
    lexer.take();
    values.push_back({*number});
    // In an array of bytes, `0xff00(name)` is one byte of an address.
    if (number->bits == 0 || !lexer.accept("(")) continue;
    values.back() = read_address(lexer);
    values.back().mask = number->bits;
    lexer.expect(")");
  }
  if (list) lexer.expect("}");
  if (!lexer.peek().empty()) lexer.refuse("the end of an initializer");
  return values;
}

}  // namespace warpsmith::ptx
