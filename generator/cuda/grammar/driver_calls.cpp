// Productions that print, assert and trap. A check that some thread would fail is turned off by its guard.
#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

Block printed_line(Context& g) {
  const Menu rows = g.policy.effects().where([](const Operation& op) { return op.feature == Feature::Print; });
  if (rows.empty()) return {};
  const Operation& op = rows.pick(g.random);
  std::vector<Expr> args{builtin(Builtin::GlobalThread)};
  for (const Scalar type : std::span(op.params).subspan(1)) args.push_back(expression(g, type, g.random.below(2)));
  return {evaluate(operate(op, std::move(args)))};
}

/// It is true, or nearly always so, for a reason that a compiler may or may not see.
Expr invariant(Context& g) {
  if (!g.scope.ranged.empty() && g.random.percent(40)) {
    const Ranged& known = g.random.pick(g.scope.ranged);
    return operate("lt", {cast(U32, known.value), number(known.bound)});
  }
  if (g.random.percent(20)) return operate("lt", {thread(), number(g.program.shape.block_threads())});
  Expr test = operate("ne", {expression(g, U32, g.random.below(2)), number(static_cast<u32>(g.random.next()))});
  return g.random.percent(30) ? operate("or", {condition(g, 0), std::move(test)}) : test;
}

}  // namespace

Block print(Context& g) {
  Block line = printed_line(g);
  // The driver's buffer is small, so the more often a place runs, the fewer threads print there.
  if (line.empty() || (g.scope.trips == 1 && g.program.shape.threads() <= 128 && g.random.percent(25))) return line;
  const u32 period = g.in_kernel && g.scope.trips <= 4 ? g.random.one_of<u32>({7, 16, 32}) : 61;
  Expr chosen = operate("eq", {operate("rem", {builtin(Builtin::GlobalThread), number(period)}),
                               number(g.random.below(std::min(period, kWarpSize)))});
  if (g.random.percent(30)) chosen = operate("and", {std::move(chosen), condition(g, 0)});
  return {if_then(std::move(chosen), std::move(line))};
}

Block assertion(Context& g) {
  const Menu rows = g.policy.effects().where([](const Operation& op) { return op.feature == Feature::Assert; });
  if (rows.empty()) return {};
  const Operation& op = rows.pick(g.random);
  if (!op.params.empty()) return {evaluate(operate(op, {invariant(g)}))};
  Expr fails = operate("not", {invariant(g)});
  Block stop = printed_line(g);
  stop.push_back(evaluate(operate(op, {})));
  return {if_then(std::move(fails), std::move(stop))};
}

}  // namespace warpsmith::grammar
