#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/program/text.hpp"

namespace warpsmith {
namespace {

std::string text(const Type& type) {
  std::string out = type.record >= 0 ? fmt::format("r{}", type.record) : std::string(info(type.scalar).name);
  if (type.pointer) out += type.readonly ? "^" : "*";
  for (u32 dim : type.dims) {
    if (dim != 0) out += fmt::format("[{}]", dim);
  }
  return out;
}

std::string text(Bits value) { return value < 1000 ? fmt::format("{}", value) : fmt::format("{:#x}", value); }

std::string text(const Spelling* spelling) { return spelling == nullptr ? "" : " (as " + spelling->name + ")"; }

std::string text(const Expr& e);

std::string plain_text(const Expr& e) {
  std::string head;
  switch (e.kind) {
    case ExprKind::Constant: {
      const i128 value = integer_value(e.value, e.type.scalar);
      const bool small_negative = is_signed(e.type.scalar) && value < 0 && value > -1000;
      return fmt::format("{}:{}", small_negative ? fmt::format("{}", value) : text(e.value), text(e.type));
    }
    case ExprKind::Local: return fmt::format("v{}", e.id);
    case ExprKind::Global: return fmt::format("g{}", e.id);
    case ExprKind::Builtin: return std::string(kBuiltinNames.at(e.id));
    case ExprKind::Apply: head = e.op->name + (e.guarded ? "!" : ""); break;
    case ExprKind::Cast: head = "cast " + text(e.type); break;
    case ExprKind::Select: head = "select"; break;
    case ExprKind::Index: head = "at"; break;
    case ExprKind::Field: head = fmt::format("field {}", e.id); break;
    case ExprKind::Address: head = "address"; break;
    case ExprKind::Call: head = fmt::format("call f{}", e.id); break;
  }
  for (const Expr& arg : e.args) head += " " + text(arg);
  return "(" + head + ")";
}

std::string text(const Expr& e) {
  return e.spelling == nullptr ? plain_text(e) : fmt::format("(as {} {})", e.spelling->name, plain_text(e));
}

class Printer {
 public:
  std::string print(const Program& p) {
    out_ = fmt::format("({} {}", kProgramTag, kProgramFormat);
    if (p.cpp20) line(1, "(standard 20)");
    if (p.floats != FloatRules::Separate)
      line(1, fmt::format("(floats {})", kFloatRulesNames[static_cast<size_t>(p.floats)]));
    line(1, fmt::format("(launch (grid {}) (block {}) (bounds {}) (input-sets {}))", p.shape.grid,
                        fmt::join(p.shape.block, " "), fmt::join(p.launch_bounds, " "), p.input_sets));
    for (size_t id = 0; id < p.records.size(); ++id) {
      line(1, fmt::format("({} r{}", kRecordKindNames[static_cast<size_t>(p.records[id].kind)], id));
      for (const Field& f : p.records[id].fields) {
        out_ += f.bits == 0 ? " " + text(f.type) : fmt::format(" ({} {})", text(f.type), f.bits);
      }
      out_ += text(p.records[id].spelling) + ")";
    }
    for (size_t id = 0; id < p.globals.size(); ++id) print(1, fmt::format("g{}", id), p.globals[id]);
    for (size_t id = 0; id < p.functions.size(); ++id) print(id, p.functions[id], id + 1 == p.functions.size());
    return out_ + ")\n";
  }

 private:
  void line(size_t depth, std::string_view start) { out_.append("\n").append(2 * depth, ' ').append(start); }

  void print(size_t depth, const std::string& name, const Variable& v, std::string_view role = "") {
    line(depth, fmt::format("({} {} {}", role.empty() ? kStorageNames[static_cast<size_t>(v.storage)] : role, name,
                            text(v.type)));
    if (v.qualifier != Qualifier::None) out_ += fmt::format(" {}", kQualifierNames[static_cast<size_t>(v.qualifier)]);
    out_ += text(v.spelling);
    for (const auto& list : v.data) {
      line(depth + 1, "(data");
      for (size_t i = 0; i < list.size(); ++i) {
        if (i % 8 == 0 && i != 0) line(depth + 3, "");
        out_ += " " + text(list[i]);
      }
      out_ += ")";
    }
    out_ += ")";
  }

  void print(size_t id, const Function& f, bool kernel) {
    line(1, kernel ? "(kernel"
                   : fmt::format("(function f{} {} {}", id, text(f.result),
                                 kInliningNames[static_cast<size_t>(f.inlining)]));
    out_ += text(f.spelling);
    for (size_t i = 0; i < f.locals.size(); ++i)
      print(2, fmt::format("v{}", i), f.locals[i], i < f.params ? "param" : "");
    if (f.targets.empty()) {
      print(2, "body", f.body);
    } else {
      line(2, fmt::format("(targets f{})", fmt::join(f.targets, " f")));
    }
    out_ += ")";
  }

  void print(size_t depth, const std::string& head, const Block& block) {
    line(depth, "(" + head);
    for (const Stmt& s : block) print(depth + 1, s);
    out_ += ")";
  }

  void print(size_t depth, const Stmt& s) {
    line(depth, fmt::format("{}({}", s.spelling == nullptr ? "" : "(as " + s.spelling->name + " ", s.info().name));
    if (s.info().numbered) out_ += fmt::format(" {}", s.number);
    if (s.is_loop() && s.number != 0)
      out_ += s.number == kUnrollFully ? " (unroll)" : fmt::format(" (unroll {})", s.number);
    for (const Expr& e : s.exprs) out_ += " " + text(e);
    for (size_t i = 0; i < s.blocks.size(); ++i) {
      std::string head = "body";
      if (s.kind == StmtKind::If) head = i == 0 ? "then" : "else";
      if (s.kind == StmtKind::Switch) head = i < s.cases.size() ? fmt::format("case {}", s.cases[i]) : "default";
      if (head != "else" || !s.blocks[i].empty()) print(depth + 1, head, s.blocks[i]);
    }
    out_ += s.spelling == nullptr ? ")" : "))";
  }

  std::string out_;
};

}  // namespace

std::string to_text(const Program& program) { return Printer().print(program); }

}  // namespace warpsmith
