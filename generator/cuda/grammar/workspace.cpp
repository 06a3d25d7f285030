#include "generator/cuda/grammar/workspace.hpp"

#include <algorithm>

namespace warpsmith::grammar {
namespace {

bool is_constant(const Expr& e) { return e.kind == ExprKind::Constant; }

}  // namespace

Expr plus(const Expr& a, const Expr& b) {
  if (is_constant(a) && is_constant(b)) return number(u32(a.value + b.value));
  if (a == number(0) || b == number(0)) return a == number(0) ? b : a;
  return operate("add", {a, b});
}

Expr times(const Expr& a, u32 factor) {
  if (is_constant(a)) return number(u32(a.value) * factor);
  return factor == 1 ? a : operate("mul", {a, number(factor)});
}

Expr modulo(const Expr& a, u32 divisor) {
  return is_constant(a) || divisor == 1 ? number(u32(a.value) % divisor) : operate("rem", {a, number(divisor)});
}

Words Words::plus(const Expr& offset) const { return {base, grammar::plus(position, offset)}; }

Claim::Claim(Context& g) : nested_(g) {
  seal(g);
  g.scope.claimed = true;
}

bool may_claim(const Context& g, Together needed) {
  return !g.scope.claimed && !g.scope.jumped_into && g.scope.together >= needed &&
         (g.in_kernel || g.workspace[0].has_value());
}

bool has_whole_warps(const Context& g) { return g.program.shape.block_threads() % kWarpSize == 0; }

Expr workspace_part(Context& g, Part part) {
  std::optional<Expr>& known = g.workspace.at(static_cast<size_t>(part));
  if (known) return *known;
  const Shape& shape = g.program.shape;
  auto declare = [&](Scalar type, u32 count, Storage storage) {
    return add_global(g.program, {.type = Type(type).array(count), .storage = storage});
  };
  switch (part) {
    case Part::Tile: {
      const bool dynamic = g.policy.has(Feature::DynamicShared) &&
                           std::ranges::count(g.program.globals, Storage::DynamicShared, &Variable::storage) == 0;
      known = declare(Scalar::U32, kStages * kTileWords * shape.block_threads(),
                      dynamic ? Storage::DynamicShared : Storage::Shared);
      break;
    }
    case Part::Source:
      known =
          new_buffer(g, Storage::Input, Type(Scalar::U32).array(kTileWords * (shape.block_threads() + kSpareSource)));
      break;
    case Part::Target: known = declare(Scalar::U32, kTargetWords * shape.threads(), Storage::Output); break;
    case Part::Gates: known = declare(Scalar::U64, kStages, Storage::Shared); break;
  }
  return *known;
}

Words tile_of(Context& g, const Expr& stage, const Expr& owner) {
  return {workspace_part(g, Part::Tile),
          plus(times(stage, kTileWords * g.program.shape.block_threads()), times(owner, kTileWords))};
}

Words target_of(Context& g, const Expr& owner) { return {workspace_part(g, Part::Target), times(owner, kTargetWords)}; }

Words source_at(Context& g, const Expr& position) { return {workspace_part(g, Part::Source), position}; }

Words any_source(Context& g, u32 words) {
  return source_at(g,
                   times(any_below(g, kTileWords * (g.program.shape.block_threads() + kSpareSource) / words), words));
}

Expr gate_at(Context& g, const Expr& position) {
  return address(g.program, index(workspace_part(g, Part::Gates), position));
}

Expr uniform_below(Context& g, u32 count) {
  return g.random.percent(50) ? number(g.random.below(count)) : modulo(uniform_expression(g, Scalar::U32, 0), count);
}

Expr any_below(Context& g, u32 count) {
  const u32 threads = g.program.shape.block_threads();
  switch (g.random.weighted({4, 3, 3, 1})) {
    case 0: return uniform_below(g, count);
    case 1: return count < threads ? modulo(thread(), count) : thread();
    case 2:
      return count < threads ? modulo(plus(uniform_below(g, count), thread()), count)
                             : plus(uniform_below(g, count - threads + 1), thread());
    default: return cast(Scalar::U32, in_range(g, count));
  }
}

Expr held(Context& g, Block& made, Expr value) {
  if (is_constant(value)) return value;
  const Expr kept = add_local(g.function, value.type);
  made.push_back(assign(kept, std::move(value)));
  return kept;
}

Block fill(Context& g, const Words& to, u32 count) {
  if (count > 2 && g.random.percent(60)) {
    const Expr i = add_local(g.function, Scalar::U32);
    const Expr value = combine(g, expression(g, Scalar::U32, 1), i);
    return {counted_loop(i, count, {assign(to.plus(i).word(), value)})};
  }
  Block made;
  for (u32 i = 0; i < count; ++i)
    made.push_back(assign(to.plus(i).word(), expression(g, Scalar::U32, g.random.below(2))));
  return made;
}

Stmt absorb(Context& g, const Words& from, u32 count) {
  Expr value = from.word();
  for (u32 i = 1; i < count; ++i) value = combine(g, std::move(value), from.plus(i).word());
  return absorb(g, std::move(value));
}

Block meanwhile(Context& g) { return g.budget > 0 && g.random.percent(35) ? statements(g, 2) : Block{}; }

u32 some_trips(Context& g, u32 most) { return g.random.between(1, std::clamp(24 / g.scope.trips, 1U, most)); }

Block rounds(Context& g, u32 trips, const std::function<Block(const Expr&)>& body) {
  if (trips == 1) return body(number(0));
  const Nested nested(g);
  const Expr i = add_local(g.function, Scalar::U32);
  const Expr bound = g.in_kernel && g.random.percent(60) ? add_opaque(g.program, Scalar::U32, trips) : number(trips);
  g.scope.trips *= trips;
  g.scope.uniform_loop = true;
  g.scope.ranged.push_back({i, trips, true});
  Stmt loop = for_loop(i, number(0), operate("lt", {i, bound}), plus(i, number(1)), body(i));
  loop.number = g.random.one_of<u32>({0, 0, 1, 1, 2});
  return {loop};
}

Menu rows_for(const Context& g, Sync kind, const RowTest& test) {
  return g.policy.syncs().where(
      [&](const Operation& op) { return op.sync == kind && (test ? test(op) : !is_for_cluster(op)); });
}

Stmt run(Context& g, Sync kind, std::vector<Expr> args, const RowTest& test) {
  return evaluate(operate(rows_for(g, kind, test).pick(g.random), std::move(args)));
}

Stmt by_first_thread(Block body) { return if_then(operate("eq", {thread(), number(0)}), std::move(body)); }

}  // namespace warpsmith::grammar
