// Expressions. Operations go in bare: the reference adds a guard afterwards where the inputs need one.
#include "generator/cuda/grammar/context.hpp"
#include "generator/cuda/grammar/values.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

constexpr size_t kRecentExpressions = 8;

Expr variable(Context& g, Scalar type) {
  std::vector<u32> weights;
  weights.reserve(g.vars.size());
  for (const Var& var : g.vars) {
    const Scalar own = var.ref.type.scalar;
    const bool alike = own == type || (is_integer(own) && is_integer(type) && width(own) >= width(type));
    weights.push_back((var.unread ? 3U : 1U) * (alike ? 4 : 1));
  }
  Var& var = g.vars[g.random.weighted(weights)];
  var.unread = false;
  return var.ref;
}

Expr uniform_leaf(Context& g) {
  // In a cluster, it is the same for all blocks too.
  const Builtin block = g.uniform && g.policy.has(Feature::Cluster) ? Builtin::GridDim : Builtin::Block;
  std::vector<Expr> choices{
      builtin(g.random.one_of({block, block, Builtin::BlockDimX, Builtin::BlockDimY, Builtin::GridDim}))};
  for (const Ranged& ranged : g.scope.ranged) {
    if (ranged.uniform) choices.insert(choices.end(), 2, ranged.value);
  }
  for (u32 id = 0; g.in_kernel && id < g.program.globals.size(); ++id) {
    const Variable& v = g.program.globals[id];
    if (v.storage == Storage::Param && v.type.is_scalar()) choices.insert(choices.end(), 3, global(g.program, id));
  }
  return g.random.pick(choices);
}

/// A leaf that is no constant.
Expr varying_leaf(Context& g, Scalar type) {
  if (type == Approx) {
    const auto arrays = objects_where(g, [](const Object& o) { return !is_exact(o); });
    return arrays.empty() || g.random.percent(30) ? convert(type, leaf(g, I16)) : place_in(g, g.random.pick(arrays));
  }
  if (g.uniform) return convert(type, uniform_leaf(g));
  switch (g.random.weighted(
      {g.vars.empty() ? 0U : 24U, g.scope.objects.empty() ? 0U : 7U, g.scope.ranged.empty() ? 0U : 5U, 1, 2})) {
    case 0: return convert(type, variable(g, type));
    case 1: {
      const Object object = g.random.pick(g.scope.objects);
      return convert(type, is_exact(object) ? place_in(g, object) : thread());
    }
    case 2: return convert(type, g.random.pick(g.scope.ranged).value);
    case 3: {
      const Builtin axis =
          g.program.shape.block[1] > 1 ? g.random.one_of({Builtin::ThreadY, Builtin::ThreadZ}) : Builtin::Thread;
      return convert(type, builtin(g.random.one_of({Builtin::Thread, Builtin::Lane, Builtin::ThreadX, axis})));
    }
    default: return convert(type, uniform_leaf(g));
  }
}

Expr operation(Context& g, Scalar type, u32 depth) {
  const bool widen = is_integer(type) && (g.policy.giving(type).empty() || (width(type) < 32 && g.random.percent(75)));
  const Menu& menu = g.policy.giving(widen ? U32 : type);
  if (menu.empty()) return varying_leaf(g, type);
  const Operation& op = menu.pick(g.random);
  // Most rules of folding need to know something of every operand.
  const u32 known = 5 * g.policy[Feature::KnownBits];
  const bool all_known = known != 0 && g.random.percent(known);
  std::vector<Expr> args;
  for (size_t i = 0; i < op.params.size(); ++i) {
    const bool is_known =
        known != 0 && op.params[i] != Bool && op.params[i] != Approx && (all_known || g.random.percent(known));
    Expr arg = is_known ? partly_known(g, op.params[i], all_known ? 0 : depth - 1) : operand(g, op, i, depth - 1);
    // `a - a` and its like fold to nothing.
    if (i == 1 && arg == args[0]) arg = random_constant(g, op.params[i]);
    args.push_back(std::move(arg));
  }
  return convert(type, operate(op, std::move(args)));
}

Expr compound(Context& g, Scalar type, u32 depth) {
  const Policy& p = g.policy;
  const u32 integer = is_integer(type) ? 1 : 0;
  const u32 reusable = g.uniform || g.scope.recent.empty() ? 0 : 1;
  switch (g.random.weighted({40, 7, 3, g.uniform ? 0U : 1U, 2 * p[Feature::Reuse] * reusable,
                             3 * p[Feature::Chain] * integer, p[Feature::Clamp] * integer, p[Feature::Mask] * integer,
                             2 * p[Feature::Carry] * integer, is_float(type) && p.has(Feature::Float) ? 10U : 0U})) {
    case 0: return operation(g, type, depth);
    case 1: {
      const Scalar from = g.random.percent(10) ? Bool : p.any_type(g.random);
      return convert(type, operation(g, from, depth));
    }
    case 2: {
      Expr test = condition(g, depth - 1);
      Expr then = expression(g, type, depth - 1);
      return select(std::move(test), std::move(then),
                    g.random.percent(30) ? leaf(g, type) : expression(g, type, depth - 1));
    }
    case 3: return uniform_expression(g, type, depth);
    case 4: return convert(type, g.random.pick(g.scope.recent));
    case 5: return chain(g, type, depth);
    case 6: return clamp(g, type, depth);
    case 7: return masked(g, type, depth);
    case 8: return from_halves(g, type, depth);
    default: return real_idiom(g, type, depth);
  }
}

void remember(Context& g, const Expr& e) {
  size_t nodes = 0;
  each_expr(e, [&](const Expr&) { ++nodes; });
  if (nodes > 8) return;
  if (g.scope.recent.size() == kRecentExpressions) g.scope.recent.erase(g.scope.recent.begin());
  g.scope.recent.push_back(e);
}

Expr data_index(Context& g, u32 bound) {
  const u32 depth = g.random.below(2);
  if (g.policy.has(Feature::Clamp) && g.random.percent(40)) {
    const Expr last = constant(I32, bound - 1);
    Expr value = expression(g, I32, depth);
    if (g.random.percent(50)) return operate("min", {operate("max", {std::move(value), constant(I32, 0)}), last});
    return operate("max", {operate("min", {std::move(value), last}), constant(I32, 0)});
  }
  Expr value = expression(g, U32, depth);
  if (g.random.percent(25)) value = operate("shr", {std::move(value), number(g.random.between(1, 28))});
  return std::has_single_bit(bound) ? operate("and", {std::move(value), number(bound - 1)})
                                    : operate("rem", {std::move(value), number(bound)});
}

}  // namespace

Expr random_constant(Context& g, Scalar type) {
  const Scalar source = type == F16 || type == BF16 ? F32 : (type == Approx ? I16 : type);
  return convert(type, {.type = source, .value = constant_value(g.random, source)});
}

Expr leaf(Context& g, Scalar type) { return g.random.percent(20) ? random_constant(g, type) : varying_leaf(g, type); }

Expr expression(Context& g, Scalar type, u32 depth) {
  if (type == Bool) return condition(g, depth == 0 ? 0 : depth - 1);
  if (depth == 0) return varying_leaf(g, type);
  if (type == Approx) return operation(g, type, depth);
  Expr result = compound(g, type, depth);
  remember(g, result);
  return result;
}

Expr expression(Context& g, Scalar type) {
  return expression(g, type, static_cast<u32>(g.random.weighted({0, 5, 5, 1})));
}

Expr uniform_expression(Context& g, Scalar type, u32 depth) {
  const bool was = std::exchange(g.uniform, true);
  Expr result = expression(g, type, depth);
  g.uniform = was;
  return result;
}

Expr operand(Context& g, const Operation& op, size_t position, u32 depth) {
  const Scalar type = op.params[position];
  const bool last = position != 0 && position + 1 == op.params.size();
  const bool amount = last && (op.family == "shl" || op.family == "shr" || op.family == "funnel");
  if (amount && g.random.percent(65)) return number(g.random.below(g.random.percent(70) ? 32 : width(op.result)));
  if (amount && g.random.percent(60))
    return operate("and", {expression(g, U32, 0), number(g.random.one_of<u32>({3, 7, 15, 31}))});
  if (last && op.family == "permute" && g.random.percent(70))
    return number(g.random.below(0x10000) & (op.defined ? 0x7777 : 0xffff));
  if (position != 0 && type != Bool && g.random.percent(op.family == "div" ? 60 : 25)) return random_constant(g, type);
  // Narrow operands keep signed arithmetic defined without a guard.
  if (op.defined && (type == I32 || type == I64) && g.random.percent(25)) {
    return cast(type, expression(g, type == I64 ? I32 : g.random.one_of({I8, I16, U8, U16}), depth));
  }
  return expression(g, type, g.random.percent(35) ? 0 : depth);
}

Expr condition(Context& g, u32 depth) {
  switch (
      g.random.weighted({10, 4, 2, depth == 0 ? 0U : 3U, g.uniform ? 0U : 1U, 4 * g.policy[Feature::FloatCompare]})) {
    case 0: {
      Scalar type = g.policy.any_type(g.random);
      if (width(type) < 32) type = is_integer(type) ? I32 : F32;
      Expr left = expression(g, type, depth);
      Expr right = leaf(g, type);
      if (right == left) right = random_constant(g, type);
      return operate(g.random.one_of({"lt", "lt", "le", "gt", "gt", "ge"}), {std::move(left), std::move(right)});
    }
    case 1: {
      const u32 pattern = g.random.one_of<u32>({1, 1, 3});
      Expr bits = operate("and", {expression(g, U32, depth), number(pattern << g.random.below(6))});
      return operate(g.random.one_of({"eq", "ne"}), {std::move(bits), number(0)});
    }
    case 2: {
      const char* name = g.random.one_of({"eq", "ne", "lt", "ge", "gt"});
      return operate(name, {expression(g, I32, depth), constant(I32, g.random.one_of({0, 0, 1, -1}))});
    }
    case 3: {
      const char* name = g.random.one_of({"and", "or", "xor"});
      Expr both = operate(name, {condition(g, depth - 1), condition(g, depth - 1)});
      return g.random.percent(15) ? operate("not", {std::move(both)}) : both;
    }
    case 4: return operate("lt", {thread(), number(g.random.between(1, g.program.shape.block_threads() - 1))});
    default: return real_condition(g, depth);
  }
}

Expr uniform_condition(Context& g) { return uniform_expression(g, Bool, g.random.between(1, 2)); }

Expr in_range(Context& g, u32 bound) {
  if (bound == 1) return number(0);
  if (!g.scope.ranged.empty() && g.random.percent(65)) {
    const Ranged known = g.random.percent(60) ? g.scope.ranged.back() : g.random.pick(g.scope.ranged);
    const Scalar type = known.value.type.scalar;
    if (known.bound > bound || width(type) < 32 || g.random.percent(15)) {
      return operate("rem",
                     {operate("add", {cast(U32, known.value), number(g.random.between(1, bound))}), number(bound)});
    }
    if (known.bound < bound && g.random.percent(40))
      return operate("add", {known.value, constant(type, g.random.between(1, bound - known.bound))});
    return g.random.percent(20) ? operate("sub", {constant(type, bound - 1), known.value}) : known.value;
  }
  return g.random.percent(55) ? number(g.random.below(bound)) : data_index(g, bound);
}

Expr combine(Context& g, Expr old, Expr extra) {
  const Scalar type = old.type.scalar;
  if (type == F16 || type == BF16) return convert(type, combine(g, convert(F32, std::move(old)), std::move(extra)));
  if (!is_integer(type))
    return operate(g.random.one_of({"add", "sub"}), {std::move(old), convert(type, std::move(extra))});
  const Scalar wide = width(type) < 32 ? I32 : type;
  return cast(type, operate(g.random.one_of({"add", "add", "sub", "xor", "xor"}),
                            {cast(wide, std::move(old)), convert(wide, std::move(extra))}));
}

}  // namespace warpsmith::grammar
