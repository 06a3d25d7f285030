#include "generator/rewrite/triggers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "generator/program/build.hpp"
#include "generator/program/walk.hpp"
#include "generator/rewrite/edit.hpp"
#include "generator/rewrite/tidy.hpp"

namespace warpsmith {
namespace {

/// Optimizers turn these into a negation before anything else.
bool negates(const Expr& e) {
  if (!e.type.is_int()) return false;
  if (e.op->name == "sub") return e.args[0] == constant(e.type.scalar, 0);
  if (e.op->name == "div") return is_signed(e.type.scalar) && e.args[1] == constant(e.type.scalar, -1);
  return e.op->name == "mul" && std::ranges::count(e.args, constant(e.type.scalar, -1)) != 0;
}

/// Empty for an expression that only moves a value.
std::string trait_of(const Expr& e) {
  if (e.kind == ExprKind::Select) return "select";
  if (e.kind == ExprKind::Cast && e.type.is_int() && width(e.type.scalar) < 32 &&
      width(e.args[0].type.scalar) > width(e.type.scalar))
    return "narrow";
  if (e.kind != ExprKind::Apply) return "";
  // A GPU builds wide arithmetic from 32-bit parts, so to a compiler it is a different thing.
  const bool wide =
      e.op->feature <= Feature::WideMultiply && width(e.op->params[0]) > 32 && is_integer(e.op->params[0]);
  return (negates(e) ? "neg" : e.op->family) + (wide ? "64" : "");
}

bool calls(const Stmt& s, size_t function) {
  return !s.exprs.empty() && s.exprs.back().kind == ExprKind::Call && s.exprs.back().id == function;
}

/// The labels that some goto reaches from outside a loop around them.
std::set<u32> labels_inside_loops(const Function& function) {
  std::set<u32> found;
  auto gotos_to = [](const Block& block, u32 label) {
    size_t count = 0;
    each_stmt(block, [&](const Stmt& s) { count += s.kind == StmtKind::Goto && s.number == label ? 1 : 0; });
    return count;
  };
  each_stmt(function.body, [&](const Stmt& loop) {
    if (!loop.is_loop()) return;
    each_stmt(loop.blocks[0], [&](const Stmt& s) {
      if (s.kind == StmtKind::Label && gotos_to(loop.blocks[0], s.number) < gotos_to(function.body, s.number))
        found.insert(s.number);
    });
  });
  return found;
}

std::string trait_of(const Stmt& s, const std::set<u32>& side_entries) {
  using enum StmtKind;
  if (s.is_loop()) return "loop";
  if (s.kind == Goto) return side_entries.contains(s.number) ? "goto-into-loop" : "goto";
  if (s.kind == Break || s.kind == Continue) return "break";
  if (s.kind == If) return "branch";
  if (s.kind == Assign && s.exprs[0].type.is_record()) return "record-copy";
  return s.kind == Switch || s.kind == Copy || s.kind == LastBlock
             ? std::string(kStmtNames[static_cast<size_t>(s.kind)])
             : "";
}

void add_traits(const Program& program, const Variable& v, Traits& traits) {
  if (v.qualifier == Qualifier::Volatile) traits.insert("volatile");
  if (v.type.pointer) traits.insert("pointer");
  if (v.storage == Storage::Local && v.type.is_array()) traits.insert("local-array");
  if (is_shared(v.storage)) traits.insert("shared");
  if (v.type.record < 0) return;
  const Record& record = program.record(v.type);
  traits.emplace(kRecordKindNames[static_cast<size_t>(record.kind)]);
  for (const Field& f : record.fields) {
    if (f.bits != 0) traits.insert("bit-field");
    add_traits(program, {.type = f.type.base()}, traits);
  }
}

/// Which operations' results can reach an expression through casts, variables and memory, in any order of events.
class Producers {
 public:
  explicit Producers(const Function& function) {
    for (size_t before = 1, now = 0; before != now;) {
      before = std::exchange(now, 0);
      each_stmt(function.body, [&](const Stmt& s) {
        for (size_t i = 1; assigns(s) && i < s.exprs.size(); i += 2) stored_[key(s.exprs[0])].merge(of(s.exprs[i]));
      });
      for (const auto& [place, traits] : stored_) now += traits.size();
    }
  }

  [[nodiscard]] Traits of(const Expr& e) const {
    if (std::string own = trait_of(e); !own.empty()) return {std::move(own)};
    if (e.kind == ExprKind::Cast) return of(e.args[0]);
    const auto found = is_place(e) ? stored_.find(key(e)) : stored_.end();
    return found == stored_.end() ? Traits{} : found->second;
  }

 private:
  static std::pair<ExprKind, u32> key(const Expr& place) { return {root_of(place).kind, root_of(place).id}; }
  std::map<std::pair<ExprKind, u32>, Traits> stored_;
};

/// Visits each operand that can be hidden, with the pairs that end in it.
template <class F, class Visit>
void each_flow(F& function, const Visit& visit) {
  const Producers producers(function);
  std::vector<std::pair<decltype(&function.body[0].exprs[0]), Traits>> found;
  each_expr(function.body, [&](auto& e) {
    const std::string consumer = trait_of(e);
    for (auto& arg : e.args) {
      if (consumer.empty() ||
          !(arg.type.is_int() || arg.type == Scalar::Bool || arg.type == Scalar::F32 || arg.type == Scalar::F64))
        continue;
      Traits pairs;
      for (const std::string& producer : producers.of(arg)) pairs.insert(fmt::format("{}>{}", producer, consumer));
      found.emplace_back(&arg, std::move(pairs));
    }
  });
  // Operands come before the expressions that hold them, so a visitor may replace each in turn.
  for (const auto& [operand, pairs] : found) visit(*operand, pairs);
}

void hide_flow(Program& program, const std::string& pair, bool& changed) {
  // Constant memory is in reach of every function, and the host could have changed it.
  const Variable zero{.type = Scalar::U64, .storage = Storage::Constant, .data = {{0}}};
  for (Function& function : program.functions) {
    each_flow(function, [&](Expr& operand, const Traits& pairs) {
      if (!pairs.contains(pair)) return;
      auto known = std::ranges::find(program.globals, zero);
      const Expr opaque = known == program.globals.end()
                              ? add_global(program, zero)
                              : global(program, static_cast<u32>(known - program.globals.begin()));
      const Scalar type = operand.type.scalar;
      const Scalar wide = is_integer(type) && width(type) < 32 ? Scalar::U32 : type;
      operand = convert(
          type, operate(is_float(type) ? "sub" : "xor", {convert(wide, std::move(operand)), convert(wide, opaque)}));
      changed = true;
    });
  }
}

/// Something of the same type that lacks the expression's own operation.
Expr without_operation(const Expr& e) {
  if (e.type == Scalar::Approx) return convert(Scalar::Approx, constant(Scalar::I32, 1));
  for (auto arg = e.args.rbegin(); arg != e.args.rend(); ++arg) {
    if (arg->type == e.type && arg->kind != ExprKind::Constant) return *arg;
  }
  const bool usable =
      !e.args.empty() && e.args[0].type.is_scalar() && e.op != nullptr && e.op->feature <= Feature::InlinePtx;
  return convert(e.type.scalar, usable ? e.args[0] : builtin(Builtin::Thread));
}

void hide_in_function(Function& function, const std::string& trait) {
  const std::set<u32> side_entries = labels_inside_loops(function);
  each_block(function.body, [&](Block& block) {
    std::erase_if(block, [&](Stmt& s) {
      if (s.kind == StmtKind::Eval && trait_of(s.exprs[0]) == trait) return true;
      if (trait_of(s, side_entries) != trait) return false;
      if (s.is_loop()) s.number = 1;
      return !s.is_loop();
    });
  });
  each_value(function, [&](Expr& e) {
    if (trait_of(e) == trait && e.kind != ExprKind::Cast) e = without_operation(e);
  });
  for (u32 id = function.params; id < function.locals.size(); ++id) {
    Variable& v = function.locals[id];
    auto escapes = [&](const Expr& e) {
      return (e.kind == ExprKind::Address || e.kind == ExprKind::Call) &&
             std::ranges::any_of(e.args, [&](const Expr& a) { return is_local(root_of(a), id); });
    };
    if (trait == "volatile") v.qualifier = Qualifier::None;
    if (trait == "local-array" && v.type.is_array() && v.type.base().is_scalar() && !any_expr(function.body, escapes))
      v.qualifier = Qualifier::Volatile;
  }
}

void remove_recursion(Function& function, size_t id) {
  each_block(function.body, [&](Block& block) {
    std::erase_if(block, [&](Stmt& s) {
      if (!calls(s, id)) return false;
      if (s.kind == StmtKind::Eval || !s.exprs[0].type.is_scalar()) return true;
      s.exprs[1] = convert(s.exprs[0].type.scalar, builtin(Builtin::Thread));
      return false;
    });
  });
}

/// Whether the trait is the operation's family, in either width.
bool names(const std::string& trait, const Operation& op) { return trait == op.family || trait == op.family + "64"; }

bool is_family(const std::string& trait) {
  return std::ranges::any_of(operations(), [&](const Operation& op) { return names(trait, op); });
}

}  // namespace

bool is_intrinsic(const std::string& trait) {
  return is_family(trait) && std::ranges::none_of(operations(), [&](const Operation& op) {
           return op.feature <= Feature::MinMax && names(trait, op);
         });
}

bool is_construct(const std::string& trigger) {
  return !is_flow(trigger) && trigger != "select" && trigger != "narrow" && !is_family(trigger);
}

Traits traits_of(const Program& program) {
  Traits traits;
  each_expr(program, [&](const Expr& e) {
    traits.insert(trait_of(e));
    if (e.kind == ExprKind::Call) traits.insert(program.functions[e.id].targets.empty() ? "call" : "function-pointer");
    if (e.kind == ExprKind::Global) add_traits(program, program.globals[e.id], traits);
  });
  for (const Function& function : program.functions) {
    const std::set<u32> side_entries = labels_inside_loops(function);
    each_stmt(function.body, [&](const Stmt& s) { traits.insert(trait_of(s, side_entries)); });
    const auto id = static_cast<size_t>(&function - program.functions.data());
    if (any_stmt(function.body, [&](const Stmt& s) { return calls(s, id); })) traits.insert("recursion");
    for (const Variable& v : function.locals) add_traits(program, v, traits);
  }
  traits.erase("");
  return traits;
}

Traits flows_of(const Program& program) {
  Traits flows;
  for (const Function& function : program.functions) {
    each_flow(function, [&](const Expr&, const Traits& pairs) { flows.insert(pairs.begin(), pairs.end()); });
  }
  return flows;
}

bool hide(Program& program, const std::string& trigger) {
  bool changed = false;
  if (is_flow(trigger)) {
    hide_flow(program, trigger, changed);
    return changed;
  }
  if (!traits_of(program).contains(trigger)) return false;
  const Program before = program;
  for (Function& function : program.functions) {
    hide_in_function(function, trigger);
    if (trigger == "recursion") remove_recursion(function, static_cast<size_t>(&function - program.functions.data()));
    if (trigger == "call" && &function != &program.kernel()) {
      function.inlining = function.inlining == Inlining::Never ? Inlining::Default : Inlining::Never;
    }
  }
  for (Record& record : program.records) {
    if (trigger == "union" && record.kind == RecordKind::Union) record.kind = RecordKind::Struct;
    for (Field& f : record.fields) f.bits = trigger == "bit-field" ? 0 : f.bits;
  }
  changed = program != before;
  if (changed) remove_unused(program);
  return changed;
}

}  // namespace warpsmith
