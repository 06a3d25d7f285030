// Shapes of expression that people write and that optimizers match on.
#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

/// A type of 32 or 64 bits, mostly the one that is wanted.
Scalar word_type(Context& g, Scalar wanted) {
  if (wanted >= I32 && wanted <= U64 && g.random.percent(70)) return wanted;
  return g.policy.has(U64) && g.random.percent(25) ? g.random.one_of({I64, U64}) : g.random.one_of({I32, U32});
}

Expr chain_link(Context& g, const Menu& family, const std::vector<Expr>& operands, u32 depth) {
  const Scalar type = operands[0].type.scalar;
  if (depth == 0) {
    const Expr& pick = g.random.pick(operands);
    return g.random.percent(25) ? operate(g.random.one_of({"neg", "neg", "not"}), {pick}) : pick;
  }
  const Operation& op = family.pick(g.random);
  const size_t deep = g.random.below(op.params.size());
  std::vector<Expr> args;
  for (size_t i = 0; i < op.params.size(); ++i) {
    Expr arg = chain_link(g, family, operands, i == deep ? depth - 1 : 0);
    if (i == 1 && arg == args[0]) arg = operate("neg", {std::move(arg)});
    args.push_back(convert(op.params[i], std::move(arg)));
  }
  return convert(type, operate(op, std::move(args)));
}

Expr join_halves(Scalar wide, Expr high, Expr low) {
  const Expr shifted = operate("shl", {cast(wide, std::move(high)), number(width(wide) / 2)});
  return operate("or", {shifted, cast(wide, std::move(low))});
}

}  // namespace

/// Nested operations of one feature, on a few operands that each appear several times.
Expr chain(Context& g, Scalar type, u32 depth) {
  const Menu& all = g.policy.giving(word_type(g, type));
  if (all.empty()) return expression(g, type, 0);
  const Operation& first = all.pick(g.random);
  const Menu family =
      all.where([&](const Operation& op) { return op.feature == first.feature && op.result == first.result; });
  std::vector<Expr> operands{expression(g, first.result, depth > 1 ? g.random.below(2) : 0)};
  for (u32 n = g.random.between(1, 2); n > 0; --n) operands.push_back(leaf(g, first.result));
  return convert(type, chain_link(g, family, operands, g.random.between(2, 3)));
}

/// A value held between bounds, which may then feed a compare.
Expr clamp(Context& g, Scalar type, u32 depth) {
  const Scalar word = word_type(g, type);
  Expr value = expression(g, word, depth - 1);
  const Expr limit =
      g.random.percent(50) ? leaf(g, word) : constant(word, (1 << g.random.one_of({3, 7, 8, 15, 16})) - 1);
  const Expr floor =
      g.random.one_of({constant(word, 0), operate("neg", {limit}), operate("not", {limit}), leaf(g, word)});
  value = g.random.percent(50) ? operate("min", {operate("max", {value, floor}), limit})
                               : operate("max", {operate("min", {value, limit}), floor});
  if (g.random.percent(70)) return convert(type, std::move(value));
  const char* compare = g.random.one_of({"eq", "ne", "lt", "ge"});
  const Expr test = operate(compare, {value, g.random.one_of({limit, floor, leaf(g, word)})});
  return convert(type, select(test, value, leaf(g, word)));
}

/// Arithmetic with a mask that is 0 or -1.
Expr masked(Context& g, Scalar type, u32 depth) {
  const Scalar word = word_type(g, type);
  const Expr value = expression(g, word, depth - 1);
  Expr mask;
  switch (g.random.below(3)) {
    case 0: mask = operate("neg", {cast(word, condition(g, 0))}); break;
    case 1: mask = select(condition(g, 0), constant(word, -1), constant(word, 0)); break;
    default: {
      const Scalar with_sign = width(word) == 32 ? I32 : I64;
      mask = cast(word, operate("shr", {g.random.percent(50) ? cast(with_sign, value) : expression(g, with_sign, 0),
                                        number(width(word) - 1)}));
    }
  }
  switch (g.random.below(3)) {
    case 0: return convert(type, operate(g.random.one_of({"and", "or", "xor", "add", "sub"}), {value, mask}));
    case 1: return convert(type, operate("sub", {operate("xor", {value, mask}), mask}));
    default:
      return convert(type, operate("or", {operate("and", {value, mask}),
                                          operate("and", {leaf(g, word), operate("not", {mask})})}));
  }
}

/// Wide arithmetic on halves: joined or extended and then split again, or with carries written out.
Expr from_halves(Context& g, Scalar type, u32 depth) {
  const bool huge = g.policy.has(U128) && g.random.percent(30);
  const Scalar half = huge ? U64 : U32;
  const Scalar wide = huge ? U128 : U64;
  if (g.random.percent(30)) {
    const Expr a = expression(g, half, depth - 1);
    const Expr b = expression(g, half, 0);
    const char* name = g.random.one_of({"add", "sub"});
    const Expr low = operate(name, {a, b});
    const Expr carry = cast(half, name[0] == 'a' ? operate("lt", {low, a}) : operate("lt", {a, b}));
    Expr high = operate(name, {operate(name, {leaf(g, half), leaf(g, half)}), carry});
    return convert(type, width(type) > width(half) ? join_halves(wide, std::move(high), low) : std::move(high));
  }
  auto wide_operand = [&](u32 its_depth) {
    if (g.random.percent(60))
      return cast(wide, expression(g, g.random.percent(70) ? half : (huge ? I64 : I32), its_depth));
    Expr high = leaf(g, half);
    return join_halves(wide, std::move(high), expression(g, half, its_depth));
  };
  const char* name = g.random.one_of({"add", "sub", "sub", "mul"});
  const u32 deep_side = g.random.below(2);
  Expr result = operate(name, {wide_operand(deep_side), wide_operand(1 - deep_side)});
  if (width(type) < width(wide))
    result = operate("shr", {std::move(result), number(width(half) - g.random.one_of<u32>({0, 0, 0, 1, 16}))});
  return convert(type, std::move(result));
}

/// A value of which a compiler knows all bits, some bits or the range, so that it may work out what is done with it.
Expr partly_known(Context& g, Scalar type, u32 depth) {
  const Scalar word = word_type(g, type);
  auto with = [&](const char* name, Expr second) {
    return convert(type, operate(name, {expression(g, word, depth), std::move(second)}));
  };
  switch (g.random.weighted({6, 4, 1, 3, 2, 2, 1})) {
    case 0: return random_constant(g, type);
    case 1: {
      Expr test = condition(g, 0);
      Expr then = random_constant(g, type);
      return select(std::move(test), std::move(then), random_constant(g, type));
    }
    case 2: return convert(type, cast(word, condition(g, 0)));
    case 3: {
      const char* name = g.random.one_of({"and", "and", "or"});
      return with(name, random_constant(g, word));
    }
    case 4: {
      const char* name = g.random.one_of({"shl", "shr"});
      const u32 any = g.random.below(width(word));
      return with(name, number(g.random.one_of<u32>({8, 16, 24, width(word) / 2, width(word) - 1, any})));
    }
    case 5: return convert(type, expression(g, g.random.one_of({I8, U8, I16, U16}), depth));
    default: {
      const char* name = g.random.one_of({"min", "max"});
      return with(name, random_constant(g, word));
    }
  }
}

}  // namespace warpsmith::grammar
