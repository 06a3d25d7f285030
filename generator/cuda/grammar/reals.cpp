// Floating point as kernels use it: in conditions, in sums of products, and through the math library.
#include <cmath>

#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

Expr real(Scalar type, double value) {
  return {.type = type, .value = type == F32 ? to_bits(static_cast<float>(value)) : to_bits(value)};
}

/// Few values, so that two of them are often equal.
Expr coarse(Context& g, Scalar type) {
  return convert(type, operate("rem", {expression(g, I32, 0), constant(I32, g.random.one_of({2, 3, 5}))}));
}

Expr real_test(Context& g, Scalar type, u32 depth) {
  const Menu halves = g.policy.giving(U32).where([](const Operation& op) { return op.family == "half_compare"; });
  if (!halves.empty() && g.random.percent(40)) {
    const Operation& op = halves.pick(g.random);
    return operate("ne", {operate(op, {expression(g, op.params[0], depth), leaf(g, op.params[1])}), number(0)});
  }
  const Menu classes = g.policy.giving(Bool).where([](const Operation& op) { return op.family == "float_class"; });
  if (!classes.empty() && g.random.percent(12)) {
    const Operation& op = classes.pick(g.random);
    return operate(op, {expression(g, op.params[0], depth)});
  }
  const char* name = g.random.one_of({"eq", "eq", "ne", "lt", "le", "gt", "ge"});
  const bool ties = g.random.percent(30);
  Expr left = ties ? coarse(g, type) : expression(g, type, depth);
  Expr right = ties ? coarse(g, type) : leaf(g, type);
  if (g.random.percent(20)) right = real(type, g.random.one_of({0, 0, 1, -1}));
  Expr test = operate(name, {std::move(left), std::move(right)});
  // A negated comparison holds for a NaN, so it is none of the six.
  return g.random.percent(25) ? operate("not", {std::move(test)}) : test;
}

/// Mostly a value that is spread over a part of the domain.
Expr operand_within(Context& g, Scalar type, const Domain& domain) {
  if (g.random.percent(25)) return expression(g, type, g.random.below(2));
  const double reach = g.random.one_of({2.0, 2.0, 8.0, 128.0, 1e6});
  const double low = std::ceil(std::max(domain[0], -reach) * 64) / 64;
  const double step = std::ldexp(1, std::ilogb((std::min(domain[1], reach) - low) / 65536));
  const Expr steps = convert(type, expression(g, U16, g.random.below(2)));
  return operate("add", {operate("mul", {steps, real(type, step)}), real(type, low)});
}

}  // namespace

Expr real_condition(Context& g, u32 depth) {
  const Scalar type = g.random.one_of({F32, F32, F64});
  Expr test = real_test(g, type, depth);
  for (u32 n = g.random.one_of<u32>({0, 0, 1, 1, depth == 0 ? 0U : 2U}); n > 0; --n) {
    const char* name = g.random.one_of({"and", "or"});
    test =
        operate(name, {depth == 0 || g.random.percent(70) ? real_test(g, type, 0) : condition(g, 0), std::move(test)});
  }
  return test;
}

Expr real_idiom(Context& g, Scalar type, u32 depth) {
  if (g.policy.has(Feature::FloatCompare) && g.random.percent(40))
    return select(real_test(g, type, depth - 1), real(type, 1), real(type, 0));
  // The factors have so few bits that their product is exact, and needs no guard against being fused.
  auto product = [&] {
    Expr factor = convert(type, expression(g, g.random.one_of({I16, U16, I8}), depth - 1));
    const double scale = g.random.between(3, 255) / 16.0;
    return operate("mul", {std::move(factor), g.random.percent(50) ? real(type, scale) : convert(type, leaf(g, I8))});
  };
  std::vector<Expr> terms{product(), g.random.percent(25) ? product() : expression(g, type, depth - 1)};
  if (g.random.percent(40)) std::swap(terms[0], terms[1]);
  return operate(g.random.one_of({"add", "add", "sub"}), std::move(terms));
}

Block math_call(Context& g) {
  const Menu rows = g.policy.giving(Approx).where([](const Operation& op) { return !op.domains.empty(); });
  if (rows.empty() || !g.in_kernel) return {};
  const Operation& op = rows.pick(g.random);
  std::vector<Expr> args;
  args.reserve(op.params.size());
  for (size_t i = 0; i < op.params.size(); ++i) args.push_back(operand_within(g, op.params[i], op.domains[i]));
  // A function of the library compiles to as much as several statements.
  if (op.feature == Feature::Math) g.budget -= 2;
  Expr result = operate(op, std::move(args));
  const auto arrays = objects_where(g, [](const Object& o) { return !is_exact(o); });
  if (arrays.empty() || g.random.percent(50)) return write_out(g, std::move(result));
  const Expr place = place_in(g, g.random.pick(arrays));
  return {assign(place, combine(g, place, std::move(result)))};
}

}  // namespace warpsmith::grammar
