#include "generator/cuda/triggers/triggers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "generator/cuda/edit/edit.hpp"
#include "generator/cuda/edit/plain.hpp"
#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/triggers/constructs.hpp"
#include "generator/cuda/triggers/lowering.hpp"

namespace warpsmith {
namespace {

/// Optimizers turn these into a negation before anything else.
bool negates(const Expr& e) {
  if (!e.type.is_int()) return false;
  if (e.op->name == "sub") return e.args[0] == constant(e.type.scalar, 0);
  if (e.op->name == "div") return is_signed(e.type.scalar) && e.args[1] == constant(e.type.scalar, -1);
  // A product with minus a power of two is a negated shift.
  return e.op->name == "mul" && std::ranges::any_of(e.args, [&](const Expr& arg) {
           const Bits magnitude = low_bits(-arg.value, width(e.type.scalar));
           return arg.kind == ExprKind::Constant && (magnitude & (magnitude - 1)) == 0 && magnitude < arg.value;
         });
}

/// To a GPU, `high << 32 | low` is no operation but a pair of registers.
bool joins_halves(const Expr& e) {
  if (e.kind != ExprKind::Apply || e.op->name != "or" || !e.type.is_int() || width(e.type.scalar) <= 32) return false;
  const Expr& high = e.args[0];
  return high.kind == ExprKind::Apply && high.op->name == "shl" && high.args[1].kind == ExprKind::Constant &&
         high.args[1].value == width(e.type.scalar) / 2;
}

/// Which operations' results can reach an expression through casts, joined halves, variables and memory, in any order
/// of events.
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
    std::string own = trait_of(e);
    if (e.kind == ExprKind::Cast || joins_halves(e)) {
      Traits reaching = of(e.args.back());
      if (!own.empty()) reaching.insert(std::move(own));
      return reaching;
    }
    if (!own.empty()) return {std::move(own)};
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
  std::vector<std::pair<decltype(&function.body[0].exprs[0]), Triggers>> found;
  each_expr(function.body, [&](auto& e) {
    const std::string consumer = trait_of(e);
    for (auto& arg : e.args) {
      if (consumer.empty() ||
          !(arg.type.is_int() || arg.type == Scalar::Bool || arg.type == Scalar::F32 || arg.type == Scalar::F64))
        continue;
      Triggers pairs;
      for (const std::string& producer : producers.of(arg)) pairs.emplace(producer, consumer);
      found.emplace_back(&arg, std::move(pairs));
    }
  });
  // Operands come before the expressions that hold them, so a visitor may replace each in turn.
  for (const auto& [operand, pairs] : found) visit(*operand, pairs);
}

void hide_flow(Program& program, const Trigger& pair, bool& changed) {
  for (Function& function : program.functions) {
    each_flow(function, [&](Expr& operand, const Triggers& pairs) {
      if (!pairs.contains(pair)) return;
      const Expr opaque = opaque_zero(program);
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
  const bool usable = !e.args.empty() && e.args[0].type.is_scalar() && e.op != nullptr && is_on_integers(e.op->feature);
  return convert(e.type.scalar, usable ? e.args[0] : builtin(Builtin::Thread));
}

void hide_operation(Program& program, const std::string& trait) {
  for (Function& function : program.functions) {
    each_block(function.body, [&](Block& block) {
      Block kept;
      for (Stmt& s : block) {
        const bool holds_it = !s.exprs.empty() && has_effect(s.exprs.back()) && trait_of(s.exprs.back()) == trait;
        const bool stays = !holds_it || make_plain(s.exprs.back());
        if (const std::optional<Block> stores = stays ? std::nullopt : as_plain_stores(s)) {
          kept.insert(kept.end(), stores->begin(), stores->end());
        } else if (stays || s.kind != StmtKind::Eval) {
          kept.push_back(std::move(s));
        }
      }
      block = std::move(kept);
    });
    each_value(function, [&](Expr& e) {
      if (trait_of(e) == trait) e = without_operation(e);
    });
  }
}

/// Whether the trait is the operation's family, in either width.
bool names(const std::string& trait, const Operation& op) { return trait == op.family || trait == op.family + "64"; }

bool is_family(const std::string& trait) {
  return std::ranges::any_of(operations(), [&](const Operation& op) { return names(trait, op); });
}

}  // namespace

std::string trait_of(const Expr& e) {
  if (e.kind == ExprKind::Select) return "select";
  if (narrows(e)) return "narrow";
  if (e.kind != ExprKind::Apply) return "";
  // A GPU builds wide arithmetic from 32-bit parts, so to a compiler it is a different thing.
  const bool wide = is_split_when_wide(e.op->feature) && width(e.op->params[0]) > 32 && is_integer(e.op->params[0]);
  return (negates(e) ? "neg" : e.op->family) + (wide ? "64" : "");
}

bool is_intrinsic(const std::string& trait) {
  return is_family(trait) && std::ranges::none_of(operations(), [&](const Operation& op) {
           return is_basic(op.feature) && names(trait, op);
         });
}

Traits traits_of(const Program& program) {
  Traits traits;
  each_expr(program, [&](const Expr& e) { traits.insert(trait_of(e)); });
  traits.erase("");
  for (const Construct& construct : constructs()) {
    if (construct.occurs_in(program)) traits.emplace(construct.name);
  }
  return traits;
}

Triggers pairs_of(const Program& program) {
  Triggers flows;
  for (const Function& function : program.functions) {
    each_flow(function, [&](const Expr&, const Triggers& pairs) { flows.insert(pairs.begin(), pairs.end()); });
  }
  return flows;
}

bool hide(Program& program, const Trigger& hidden) {
  bool changed = false;
  if (hidden.is_pair()) {
    hide_flow(program, hidden, changed);
    return changed;
  }
  const std::string& trigger = hidden.first;
  const Construct* construct = find_construct(trigger);
  if (construct != nullptr ? !construct->occurs_in(program)
                           : !any_expr(program, [&](const Expr& e) { return trait_of(e) == trigger; }))
    return false;
  const Program before = program;
  construct != nullptr ? construct->hide(program) : hide_operation(program, trigger);
  changed = program != before;
  if (changed) remove_unused(program);
  return changed;
}

}  // namespace warpsmith
