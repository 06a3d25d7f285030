// Productions of control flow.
#include <algorithm>

#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

/// No statement runs more often than about this, which bounds the reference's time and the compiler's unrolling.
constexpr u32 kMaxTrips = 40;

void diverge(Context& g, Together together = Together::Thread) {
  if (together >= g.scope.together) return;
  g.scope.together = together;
  // A thread that left a loop from here would miss the barriers that follow in it.
  if (g.scope.uniform_loop) g.scope.may_break = g.scope.may_continue = false;
}

bool cooperates(const Context& g) {
  using enum Feature;
  return g.policy.has_hardware() || std::ranges::any_of(std::array{Barrier, Shuffle, Vote, SyncWarp, BlockVote},
                                                        [&](Feature f) { return g.policy.has(f); });
}

Block body(Context& g, u32 most) { return statements(g, g.random.between(1, most)); }

Stmt counter_loop(Context& g, u32 trips, bool uniform) {
  const Scalar type =
      g.policy.has(I64) && g.random.percent(12) ? g.random.one_of({I64, U64}) : g.random.one_of({I32, I32, U32});
  const Expr i = add_local(g.function, type);
  auto k = [&](u32 value) { return constant(type, value); };
  const u32 stride = g.random.percent(25) ? g.random.between(2, 5) : 1;
  const u32 span = trips * stride;
  auto varying = [&](u32 bound) {
    const Expr value = uniform ? uniform_expression(g, U32, 0) : expression(g, U32, g.random.below(2));
    return cast(type, operate("rem", {value, number(bound)}));
  };
  // Each form's start lies in [0, span], so that a goto may enter the body with it.
  std::array<Expr, 3> head;
  u32 bound = span;
  switch (g.random.weighted({4, 4, 2, 3})) {
    case 0:
      head = {k(0), operate(g.random.one_of({"lt", "lt", "ne"}), {i, k(span)}), operate("add", {i, k(stride)})};
      break;
    case 1: {
      const char* compare = g.random.one_of({"lt", "le"});
      head = {k(0), operate(compare, {i, varying(span)}), operate("add", {i, k(stride)})};
      break;
    }
    case 2: head = {varying(span), operate("lt", {i, k(span)}), operate("add", {i, k(stride)})}; break;
    default: {
      // Entered from the side, a counter below the stride would wrap around.
      const Expr start =
          g.random.percent(50) || (g.scope.jumped_into && !is_signed(type)) ? k(span) : varying(span + 1);
      head = {start, operate("ge", {i, k(is_signed(type) && g.random.percent(50) ? 0 : stride)}),
              operate("sub", {i, k(stride)})};
      bound = span + 1;
    }
  }
  g.scope.ranged.push_back({i, bound, uniform});
  return for_loop(i, head[0], head[1], head[2], body(g, 6));
}

/// A loop that ends on its data, or when its fuel is spent.
Block data_loop(Context& g, u32 trips, bool uniform) {
  const Expr fuel = add_local(g.function, I32);
  if (g.scope.jumped_into) g.prologue.push_back(assign(fuel, constant(I32, g.random.below(3))));
  Expr test = operate("gt", {fuel, constant(I32, 0)});
  if (g.random.percent(80)) test = operate("and", {std::move(test), uniform ? uniform_condition(g) : condition(g)});
  Block inside{assign(fuel, operate("sub", {fuel, constant(I32, 1)}))};
  append(inside, body(g, 5));
  return {assign(fuel, constant(I32, trips)),
          {.kind = g.random.one_of({StmtKind::While, StmtKind::DoWhile}),
           .exprs = {std::move(test)},
           .blocks = {std::move(inside)}}};
}

/// The cases are `first` and each `stride` on from there.
Stmt switch_on(Context& g, Expr selector, u32 cases, u32 first, u32 stride, u32 break_percent) {
  Stmt s{.kind = StmtKind::Switch, .exprs = {std::move(selector)}};
  for (u32 i = 0; i < cases; ++i)
    s.cases.insert(s.cases.begin() + (g.random.percent(70) ? i : g.random.below(i + 1)), first + (i * stride));
  g.scope.may_break = true;
  for (u32 i = 0; i <= cases; ++i) {
    Block arm = g.random.percent(85) ? statements(g, 1) : Block{};
    if (i < cases && g.random.percent(break_percent)) arm.push_back({.kind = StmtKind::Break});
    s.blocks.push_back(std::move(arm));
  }
  return s;
}

/// Inserts `stmt` somewhere in the block, and returns the assignments that start the loops around it.
Block insert_anywhere(Context& g, Block& block, Stmt stmt, u32 descend_percent) {
  std::vector<Stmt*> compound;
  for (Stmt& s : block) {
    // A label between another goto and the assignments before it would skip them.
    const bool jumps = s.kind == StmtKind::If && !s.blocks[0].empty() && s.blocks[0].back().kind == StmtKind::Goto;
    if (!s.blocks.empty() && !jumps) compound.insert(compound.end(), s.is_loop() ? 4 : 1, &s);
  }
  if (compound.empty() || !g.random.percent(descend_percent)) {
    block.insert(block.begin() + g.random.below(block.size() + 1), std::move(stmt));
    return {};
  }
  Stmt& around = *g.random.pick(compound);
  Block starts;
  if (around.kind == StmtKind::For) starts.push_back(assign(around.exprs[0], around.exprs[1]));
  append(starts, insert_anywhere(g, g.random.pick(around.blocks), std::move(stmt), 45));
  return starts;
}

}  // namespace

Block branch(Context& g) {
  const Nested nested(g);
  Expr test;
  const bool keep_together = g.scope.together == Together::Block && g.random.percent(cooperates(g) ? 40 : 10);
  if (keep_together && g.random.percent(70)) {
    test = uniform_condition(g);
  } else if (keep_together) {
    test = operate(g.random.one_of({"eq", "ne"}), {operate("and", {thread(), number(kWarpSize)}), number(0)});
    diverge(g, Together::Warp);
  } else {
    test = condition(g);
    diverge(g);
  }
  Block then = body(g, 4);
  return {if_then(std::move(test), std::move(then), g.random.percent(45) ? body(g, 3) : Block{})};
}

/// A branch that tells the optimizer a variable's value or range, which its body then uses.
Block implied_branch(Context& g) {
  Var& var = assignable_var(g);
  if (g.scope.jumped_into || !var.ref.type.is_int() || width(var.ref.type.scalar) > 64 || &var == g.vars.data())
    return {};
  const Nested nested(g);
  diverge(g);
  const Scalar wide = width(var.ref.type.scalar) < 32 ? I32 : var.ref.type.scalar;
  const Expr value = cast(wide, var.ref);
  const u32 bound = g.random.one_of<u32>({1, 2, 2, 4, 8, 33, 256, 65536});
  Expr test = operate("lt", {value, constant(wide, bound)});
  if (is_signed(wide)) test = operate("and", {operate("ge", {value, constant(wide, 0)}), std::move(test)});
  if (bound <= 2) test = operate("eq", {value, constant(wide, bound - 1)});
  g.scope.ranged.push_back({value, bound});
  var.frozen = true;
  Block then = body(g, 3);
  var.frozen = false;
  return {if_then(std::move(test), std::move(then))};
}

Block loop(Context& g) {
  const u32 room = kMaxTrips / g.scope.trips;
  if (room < 2) return {};
  const Nested nested(g);
  const u32 trips = g.random.between(2, std::min(room, g.random.percent(12) ? 34U : 7U));
  const bool uniform = g.scope.together != Together::Thread && g.random.percent(cooperates(g) ? 60 : 15);
  if (!uniform) diverge(g);
  g.scope.trips *= trips;
  g.scope.may_break = g.scope.may_continue = true;
  g.scope.uniform_loop = uniform;
  if (uniform) g.scope.may_return = false;
  Block made = g.random.percent(72) ? Block{counter_loop(g, trips, uniform)} : data_loop(g, trips, uniform);
  if (g.policy.has(Feature::Unroll) && g.random.percent(60))
    made.back().number = g.random.one_of<u32>({1, 1, 1, 2, 3, 4, kUnrollFully});
  return made;
}

Block loop_exit(Context& g) {
  const bool leave = g.random.percent(55);
  if (leave ? !g.scope.may_break : !g.scope.may_continue) return {};
  Expr test = g.scope.together == Together::Thread ? condition(g) : uniform_condition(g);
  return {if_then(std::move(test), {{.kind = leave ? StmtKind::Break : StmtKind::Continue}})};
}

Block switch_cases(Context& g) {
  const Nested nested(g);
  diverge(g);
  const u32 cases = g.random.between(2, g.random.percent(25) ? 9 : 4);
  const u32 stride = g.random.one_of<u32>({1, 1, 1, 2, 7});
  const Scalar type = g.random.one_of({I32, U32});
  Expr selector =
      cast(type, operate("rem", {expression(g, U32, g.random.below(2)), number((cases * std::min(stride, 2U)) + 1)}));
  return {switch_on(g, std::move(selector), cases, 0, stride, 60)};
}

/// ptxas makes jump tables of neighbouring cases, where the selector may be negative.
Block dense_switch(Context& g) {
  const Nested nested(g);
  diverge(g);
  const u32 cases = g.random.between(4, g.random.percent(20) ? 14 : 7);
  const u32 negative = g.random.percent(50) ? 0 : cases / 2;
  Expr value = g.random.percent(20) ? uniform_expression(g, I32, 1) : expression(g, I32, g.random.below(2));
  return {
      switch_on(g, operate("rem", {std::move(value), constant(I32, cases - negative + 1)}), cases, -negative, 1, 85)};
}

Block early_return(Context& g) {
  if (!g.scope.may_return) return {};
  // A thread that leaves skips all that follows, so few threads do.
  Expr test = operate("and", {condition(g), condition(g, 0)});
  test =
      operate("and", {std::move(test), operate("eq", {operate("and", {expression(g, U32, 0), number(6)}), number(2)})});
  Block leave;
  Stmt exit{.kind = StmtKind::Return};
  if (g.in_kernel) {
    leave = write_out(g, expression(g, U32));
  } else if (g.function.result.is_record()) {
    return {};
  } else if (g.function.result != Void) {
    exit.exprs.push_back(expression(g, g.function.result.scalar));
  }
  leave.push_back(std::move(exit));
  return {if_then(std::move(test), std::move(leave))};
}

/// A forward goto under a per-thread condition. It may leave statements and enter others, loops above all.
Block jump(Context& g) {
  const Nested nested(g);
  diverge(g);
  g.scope.jumped_into = true;
  Expr test = condition(g);
  Block before = g.random.percent(40) ? body(g, 3) : Block{};
  Block after = g.random.percent(70) ? loop(g) : Block{};
  if (after.empty() || g.random.percent(30)) append(after, body(g, 3));
  const u32 label = ++g.labels;
  Block leave = insert_anywhere(g, after, {.kind = StmtKind::Label, .number = label}, 85);
  leave.push_back({.kind = StmtKind::Goto, .number = label});
  insert_anywhere(g, before, if_then(std::move(test), std::move(leave)), 60);
  append(before, std::move(after));
  return before;
}

}  // namespace warpsmith::grammar
