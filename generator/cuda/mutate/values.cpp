// Mutations of expressions. Their aim is new neighbourhoods of two or three operations, which peephole passes match on.
#include "generator/cuda/grammar/values.hpp"

#include <algorithm>

#include "generator/cuda/mutate/mutant.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::mutation {
namespace {

using namespace grammar;
using enum Scalar;

constexpr u32 kMostCopiedNodes = 16;

u32 count_nodes(const Expr& tree) {
  u32 nodes = 0;
  each_expr(tree, [&](const Expr&) { ++nodes; });
  return nodes;
}

bool is_operation(const Expr& e) { return e.kind == ExprKind::Apply; }
bool is_exact_scalar(const Expr& e) { return e.type.is_scalar() && e.type != Approx; }

bool varies(const Expr& tree) {
  return any_expr(tree, [](const Expr& e) { return is_place(e) || e.kind == ExprKind::Builtin; });
}

/// Picks a value and enters its site.
template <class Test>
Expr* enter_value(Mutant& m, const Test& test) {
  const Value* value = m.value_where(test);
  if (value == nullptr) return nullptr;
  m.enter(m.analysis.sites[value->site]);
  return value->expr;
}

/// The operands, and theirs, that are known to be safe to evaluate wherever the expression is.
void collect_parts(const Expr& e, std::vector<Expr>& parts) {
  if (is_exact_scalar(e) && e.kind != ExprKind::Constant) parts.push_back(e);
  if (e.kind != ExprKind::Apply && e.kind != ExprKind::Cast) return;
  for (const Expr& arg : e.args) collect_parts(arg, parts);
}

/// `op` on the given operands, converted, and on new ones after them. Many bugs need an operand that stands twice.
Expr apply_to(Context& g, const Operation& op, std::vector<Expr> args) {
  std::vector<Expr> parts;
  for (const Expr& arg : args) {
    for (const Expr& inner : is_place(arg) ? std::span<const Expr>() : arg.args) collect_parts(inner, parts);
  }
  args.resize(std::min(args.size(), op.params.size()));
  while (args.size() < op.params.size())
    args.push_back(!parts.empty() && g.random.percent(25) ? g.random.pick(parts) : operand(g, op, args.size(), 0));
  if (args.size() > 1 && op.params[0] == op.params[1] && g.random.percent(30)) std::swap(args[0], args[1]);
  for (size_t i = 0; i < args.size(); ++i) args[i] = convert(op.params[i], std::move(args[i]));
  return operate(op, std::move(args));
}

const Operation* operation_giving(Context& g, Scalar type) {
  const bool widen = is_integer(type) && (g.policy.giving(type).empty() || (width(type) < 32 && g.random.percent(75)));
  const Menu& menu = g.policy.giving(widen ? U32 : type);
  return menu.empty() ? nullptr : &menu.pick(g.random);
}

/// Gives each load in the expression a leaf of the entered site. Loads that were equal stay equal.
void rebind(Context& g, Expr& e, std::vector<std::pair<Expr, Expr>>& bound) {
  if (!is_place(e)) {
    for (Expr& arg : e.args) rebind(g, arg, bound);
    return;
  }
  auto known = std::ranges::find(bound, e, &std::pair<Expr, Expr>::first);
  if (known == bound.end()) known = bound.insert(known, {e, expression(g, e.type.scalar, 0)});
  e = known->second;
}

/// A few operations on exact scalars.
bool is_worth_copying(const Expr& tree) {
  if (!is_operation(tree) || has_effect(tree) || !is_exact_scalar(tree) || !varies(tree)) return false;
  size_t operations = 0;
  each_expr(tree, [&](const Expr& e) { operations += is_operation(e) ? 1 : 0; });
  return count_nodes(tree) <= kMostCopiedNodes && operations >= 2;
}

/// Puts `copy` in the place of a leaf, or beside a value.
bool plant(Mutant& m, Expr copy, std::optional<u32> home) {
  const Value* value = m.value_where([](const Expr& e) { return e.type != Bool; });
  if (value == nullptr) return false;
  Context& g = m.g;
  const Site& site = m.analysis.sites[value->site];
  m.enter(site);
  const bool in_scope = home == site.function && !any_expr(copy, [&](const Expr& e) {
                          return is_place(e) && std::ranges::count(g.vars, e, &Var::ref) == 0;
                        });
  Expr& target = *value->expr;
  const Scalar type = target.type.scalar;
  std::vector<std::pair<Expr, Expr>> bound;
  if (!in_scope && !value->carried && g.random.percent(60)) {
    // The old value becomes one of the copy's operands, so it stays alive.
    const Expr* load = nullptr;
    each_expr(copy, [&](const Expr& e) { load = is_place(e) && is_exact_scalar(e) ? &e : load; });
    const auto uses = [&] {
      size_t count = 0;
      each_expr(copy, [&](const Expr& e) { count += e == *load ? 1 : 0; });
      return count;
    };
    if (load != nullptr && (uses() == 1 || target.args.size() < 2))
      bound.emplace_back(*load, convert(load->type.scalar, target));
  }
  const bool absorbed = !bound.empty();
  if (!in_scope) rebind(g, copy, bound);
  const bool replace = absorbed || (!value->carried && target.args.empty());
  target = replace ? convert(type, std::move(copy)) : combine(g, std::move(target), std::move(copy));
  return true;
}

}  // namespace

bool swap_operation(Mutant& m) {
  Expr* e = enter_value(m, [](const Expr& x) { return is_operation(x) && !x.op->name.starts_with("to_"); });
  if (e == nullptr) return false;
  Context& g = m.g;
  const Operation& old = *e->op;
  if (g.random.percent(45)) {
    const Operation* op = operation_giving(g, old.result);
    if (op == nullptr || op == &old) return false;
    *e = convert(old.result, apply_to(g, *op, std::move(e->args)));
    return true;
  }
  // A near relative, which the same pass is likely to handle: of the same feature, or of the other signedness.
  Menu relatives;
  for (const Operation& op : operations()) {
    if (&op == &old || op.effect != Effect::Pure || op.feature != old.feature || !offers(m.platform, op) ||
        as_unsigned(op.result) != as_unsigned(old.result) ||
        !std::ranges::equal(op.params, old.params, {}, as_unsigned, as_unsigned)) {
      continue;
    }
    relatives.add(op, op.family == old.family ? 3 : 1);
  }
  if (relatives.empty()) return false;
  const Operation& op = relatives.pick(g.random);
  for (size_t i = 0; i < op.params.size(); ++i) e->args[i] = convert(op.params[i], std::move(e->args[i]));
  *e = convert(old.result, operate(op, std::move(e->args)));
  return true;
}

bool wrap_value(Mutant& m) {
  Expr* e = enter_value(m, varies);
  if (e == nullptr) return false;
  Context& g = m.g;
  const Scalar type = e->type.scalar;
  if (type == Bool) {
    const char* name = g.random.one_of({"and", "or", "xor"});
    *e = g.random.percent(30) ? operate("not", {*e}) : operate(name, {*e, condition(g, 0)});
  } else if (is_integer(type) && g.random.percent(25)) {
    // Most instructions can negate or invert an operand for free, and each such fold is a rule of its own.
    const Scalar word = width(type) < 32 ? I32 : type;
    const char* name = g.random.one_of({"neg", "neg", "not", "abs"});
    const bool has_row = find_operation(name, std::array{word}) != nullptr;
    *e = cast(type, operate(has_row ? name : "neg", {cast(word, *e)}));
  } else if (g.random.percent(8)) {
    Expr test = condition(g, 0);
    *e = select(std::move(test), *e, leaf(g, type));
  } else if (const Operation* op = operation_giving(g, type)) {
    *e = convert(type, apply_to(g, *op, {*e}));
  } else {
    return false;
  }
  return true;
}

bool wrap_in_casts(Mutant& m) {
  Expr* e = enter_value(m, [](const Expr& x) { return x.type.is_int() && width(x.type.scalar) >= 16 && varies(x); });
  if (e == nullptr) return false;
  const Type type = e->type;
  Scalar through = m.g.random.one_of({I8, U8, I16, I16, U16, U16});
  if (width(type.scalar) > 32 && m.g.random.percent(75)) through = m.g.random.one_of({I32, U32});
  *e = cast(type, cast(through, std::move(*e)));
  return true;
}

bool unwrap_value(Mutant& m) {
  Expr* e = enter_value(m, [](const Expr& x) { return !x.args.empty() && !is_place(x) && x.type != Bool; });
  if (e == nullptr) return false;
  std::vector<Expr> kept;
  for (const Expr& arg : e->args) {
    const Expr& inner = e->kind == ExprKind::Cast && is_operation(arg) ? arg.args[0] : arg;
    if (is_exact_scalar(inner) && inner.type != Bool && varies(inner)) kept.push_back(inner);
  }
  const Scalar type = e->type.scalar;
  *e = kept.empty() ? expression(m.g, type, 0) : convert(type, m.g.random.pick(kept));
  return true;
}

bool shuffle_operands(Mutant& m) {
  Expr* e = enter_value(m, [](const Expr& x) { return is_operation(x) && x.args.size() >= 2; });
  if (e == nullptr) return false;
  Random& random = m.g.random;
  const size_t one = random.below(e->args.size());
  const size_t other = (one + 1 + random.below(e->args.size() - 1)) % e->args.size();
  std::vector<Expr> parts;
  collect_parts(e->args[other], parts);
  // `a - a` and its like fold to nothing.
  if (e->args.size() == 2 && !parts.empty()) parts.erase(parts.begin());
  if (!parts.empty() && random.percent(60)) {
    e->args[one] = random.pick(parts);
  } else {
    std::swap(e->args[one], e->args[other]);
  }
  for (size_t i : {one, other}) e->args[i] = convert(e->op->params[i], std::move(e->args[i]));
  return true;
}

bool change_leaf(Mutant& m) {
  Expr* e = enter_value(m, is_operation);
  if (e == nullptr) return false;
  Context& g = m.g;
  const size_t position = g.random.below(e->args.size());
  Expr& arg = e->args[position];
  const Scalar type = arg.type.scalar;
  const Expr before = *e;
  if (arg.kind == ExprKind::Constant && is_integer(type) && g.random.percent(40)) {
    const Bits v = arg.value;
    arg.value = low_bits(g.random.one_of<Bits>({v + 1, v - 1, -v, ~v, v << 1, v >> 1}), width(type));
  } else if (g.random.percent(50) && type != Bool) {
    arg = g.random.percent(50) ? random_constant(g, type) : operand(g, *e->op, position, 0);
  } else {
    arg = expression(g, type, 0);
  }
  if (!varies(*e)) *e = before;
  return *e != before;
}

bool unfold_value(Mutant& m) {
  auto folds = [](const Expr& e) {
    if (e.kind == ExprKind::Select) return e.args[1] == e.args[2] || !varies(e.args[0]);
    if (!is_operation(e) || e.op->name.starts_with("to_")) return false;
    return !varies(e) || (e.args.size() == 2 && e.args[0] == e.args[1] && e.op->name != "mul");
  };
  const Value* value = m.value_where(folds, true);
  if (value == nullptr) return false;
  m.enter(m.analysis.sites[value->site]);
  Expr& e = *value->expr;
  Expr& part = e.kind == ExprKind::Select ? e : e.args.back();
  part = expression(m.g, part.type.scalar, 1);
  return true;
}

bool replace_value(Mutant& m) {
  // Each operation on the way to the output may mask a wrong value, so the largest expressions are the first to go.
  std::vector<u32> weights;
  weights.reserve(m.analysis.values.size());
  for (const Value& value : m.analysis.values) {
    const u32 nodes = std::min(count_nodes(*value.expr), 1000U);
    weights.push_back(value.carried ? 0 : nodes * nodes);
  }
  if (std::ranges::count(weights, 0) == std::ssize(weights)) return false;
  const Value& value = m.analysis.values[m.g.random.weighted(weights)];
  const Site& site = m.analysis.sites[value.site];
  m.enter(site);
  Expr& e = *value.expr;
  const Stmt& s = site.stmt();
  const bool overwrites = s.kind == StmtKind::Assign && &e == &s.exprs[1] && !site.pinned;
  e = overwrites ? update(m.g, s.exprs[0]).exprs[1] : expression(m.g, e.type.scalar);
  return true;
}

bool copy_value(Mutant& m) {
  const Value* source = m.value_where(is_worth_copying);
  return source != nullptr && plant(m, *source->expr, m.analysis.sites[source->site].function);
}

bool graft_value(Mutant& m, const Program& donor) {
  Program copy = donor;
  std::vector<const Expr*> found;
  for (const Value& value : analyze(copy).values) {
    if (!value.carried && is_worth_copying(*value.expr)) found.push_back(value.expr);
  }
  return !found.empty() && plant(m, *m.g.random.pick(found), std::nullopt);
}

}  // namespace warpsmith::mutation
