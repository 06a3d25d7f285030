#include <fmt/format.h>

#include <span>

#include "generator/ptx/form/lexer.hpp"

namespace warpsmith::ptx {
namespace {

class Printer {
 public:
  std::string out;

  void add(const Operand& o) {
    using enum Operand::Kind;
    if (o.kind == Pair) return join(o.items, "|");
    if (o.kind == Vector || o.kind == List) {
      out += o.kind == Vector ? '{' : '(';
      join(o.items, ", ");
      out += o.kind == Vector ? '}' : ')';
      return;
    }
    if (o.negated) out += '!';
    if (o.kind == Address) out += '[';
    out += o.text;
    if (o.offset) fmt::format_to(std::back_inserter(out), "+{}", *o.offset);
    if (!o.items.empty()) {
      out += ", {";
      join(o.items, ", ");
      out += '}';
    }
    if (o.kind == Address) out += ']';
  }

  void add(const Declaration& d) {
    dotted(d.linkage);
    dotted(d.space);
    if (!d.attribute.empty()) out += ".attribute" + d.attribute + " ";
    if (d.alignment != 0) out += fmt::format(".align {} ", d.alignment);
    dotted(d.vector);
    dotted(d.type);
    if (!d.pointer.empty()) out += d.pointer + " ";
    add_name(d);
  }

  void add(const Statement& s) {
    using enum Statement::Kind;
    if (!s.guard.empty()) out.append(s.guard_negated ? "@!" : "@").append(s.guard).append(" ");
    if (s.kind == Note) out += "//! ";
    out += s.word;
    if (!s.operands.empty()) out += ' ';
    join(s.operands, ", ");
    for (const ptx::Declaration& d : s.declared) {
      const bool first = &d == s.declared.data();
      if (!first) out += ", ";
      first ? add(d) : add_name(d);
    }
    if (s.kind == Open || s.kind == Close) out += s.kind == Open ? '{' : '}';
    if (s.kind == Label) out += ':';
    if (s.kind == Instruction || s.kind == Declaration || (s.kind == Directive && ends_with_semicolon(s.word)))
      out += ';';
  }

  void add(const Function& f) {
    out += '\n';
    dotted(f.linkage);
    dotted(f.kernel ? "entry" : "func");
    if (!f.attribute.empty()) out += ".attribute" + f.attribute + " ";
    if (!f.results.empty()) {
      add_list(f.results);
      out += ' ';
    }
    out += f.name;
    add_list(f.parameters);
    for (const Statement& directive : f.tuning) {
      out += ' ';
      add(directive);
    }
    if (!f.body) {
      out += ';';
      return;
    }
    out += "\n{\n";
    for (const Statement& s : *f.body) {
      if (s.kind != Statement::Kind::Label) out += "  ";
      add(s);
      out += '\n';
    }
    out += '}';
  }

 private:
  void dotted(std::string_view word) {
    if (!word.empty()) out.append(".").append(word).append(" ");
  }

  void join(const auto& items, std::string_view between) {
    for (const auto& item : items) {
      if (&item != items.data()) out += between;
      add(item);
    }
  }

  void add_list(std::span<const Declaration> list) {
    out += '(';
    join(list, ", ");
    out += ')';
  }

  void add_name(const Declaration& d) {
    out += d.name;
    if (d.registers) out += fmt::format("<{}>", *d.registers);
    for (const u64 count : d.dimensions) out += count == 0 ? "[]" : fmt::format("[{}]", count);
    if (!d.initializer.empty()) out += " = " + d.initializer;
  }
};

}  // namespace

std::string print(const Module& module) {
  Printer printer;
  for (const auto& item : module.items) {
    std::visit([&](const auto& one) { printer.add(one); }, item);
    printer.out += '\n';
  }
  return std::move(printer.out);
}

std::string print(const Statement& statement) {
  Printer printer;
  printer.add(statement);
  return std::move(printer.out);
}

}  // namespace warpsmith::ptx
