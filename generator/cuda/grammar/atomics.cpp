// Productions of atomics: contended ones that commute, and private ones whose results are used freely.
#include <algorithm>

#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

Menu atomics(const Context& g) {
  return g.policy.effects().where([](const Operation& op) { return op.effect == Effect::Atomic; });
}

/// `start`: what each cell must hold at first, if it matters.
Expr declare_cells(Context& g, const Type& type, bool shared, std::optional<Bits> start = {}) {
  if (!shared) {
    const Expr cells = new_buffer(g, Storage::Global, type);
    for (auto& list : g.program.globals[cells.id].data) list = start ? std::vector(list.size(), *start) : list;
    return cells;
  }
  const Expr cells = add_global(g.program, {.type = type, .storage = Storage::Shared});
  Expr initial = g.random.percent(50) ? random_constant(g, type.scalar) : expression(g, type.scalar, 0);
  if (start) initial = constant(type.scalar, i128(*start));
  g.prologue.push_back(
      if_then(operate("lt", {thread(), number(type.dims[0])}), {assign(index(cells, thread()), std::move(initial))}));
  return cells;
}

/// The same cell for all threads makes the compiler combine a warp's atomics into one.
Expr cell_position(Context& g, u32 count) {
  switch (g.random.below(5)) {
    case 0: return number(g.random.below(count));
    case 1:
      return operate("rem", {operate("shr", {thread(), number(g.random.one_of<u32>({1, 3, 5, 5}))}), number(count)});
    case 2:
      return operate(
          "rem", {builtin(g.random.one_of({Builtin::Thread, Builtin::Lane, Builtin::GlobalThread})), number(count)});
    case 3: return operate("rem", {uniform_expression(g, U32, 0), number(count)});
    default: return in_range(g, count);
  }
}

/// Each thread has one bit in a word that it shares with its neighbours.
Block own_bit(Context& g, const Counter& counter, const Operation& op) {
  const Expr self = builtin(counter.shared ? Builtin::Thread : Builtin::GlobalThread);
  const u32 bits = width(op.result);
  const Expr cell = index(counter.cells, operate("div", {self, number(bits)}));
  const Expr mask = operate("shl", {cast(op.result, condition(g, 0)), operate("rem", {self, number(bits)})});
  return keep_result(g, operate(op, {address(g.program, cell), mask}));
}

}  // namespace

void declare_counters(Context& g) {
  const Menu all = atomics(g);
  for (u32 n = all.empty() ? 0 : g.random.between(1, 3); n > 0; --n) {
    const Operation& op = all.pick(g.random);
    const Scalar type = op.params[0];
    const bool shared = !g.scope.may_return && g.random.percent(50);
    Counter counter{.cells = {},
                    .rows = all.where([&](const Operation& other) {
                      return other.algebra == op.algebra && other.params[0] == type && other.ledger == op.ledger &&
                             (shared || other.scope != SyncScope::Block);
                    }),
                    .shared = shared};
    if (counter.rows.empty()) continue;
    u32 count = g.random.one_of<u32>({1, 2, 3, 4, 8});
    if (op.commutes == Commutes::OwnBits) count = (g.program.shape.threads() / width(type)) + 1;
    counter.cells =
        declare_cells(g, Type(type).array(count), shared, op.exact ? std::optional(op.start) : std::nullopt);
    if (op.ledger) counter.ledger = declare_cells(g, Type(op.params.back()).array(count), counter.shared);
    for (size_t i = 1; op.commutes == Commutes::SameOperands && i < op.params.size() - (op.ledger ? 1 : 0); ++i) {
      counter.fixed.push_back(g.random.percent(50) ? constant(type, g.random.below(40)) : random_constant(g, type));
    }
    // A compare-and-swap that never finds its value does nothing.
    if (op.algebra == "cas" && !counter.shared) {
      for (auto& list : g.program.globals[counter.cells.id].data) list[0] = counter.fixed[0].value;
    }
    g.counters.push_back(std::move(counter));
  }
  if (std::ranges::any_of(g.counters, &Counter::shared)) g.prologue.push_back(barrier());
}

Block contended_atomic(Context& g) {
  if (!g.in_kernel || g.counters.empty()) return {};
  const Counter& counter = g.random.pick(g.counters);
  const Operation& op = counter.rows.pick(g.random);
  // Retry loops of many threads on one cell take time quadratic in their number.
  if (op.feature == Feature::CasLoop && g.scope.trips > 4) return {};
  if (op.commutes == Commutes::OwnBits) return own_bit(g, counter, op);
  const Expr position = cell_position(g, counter.cells.type.dims[0]);
  Block made;
  std::vector<Expr> args{address(g.program, index(counter.cells, position))};
  if (!g.scope.jumped_into && g.random.percent(35)) {
    const Expr pointer = add_local(g.function, args[0].type);
    made.push_back(assign(pointer, std::exchange(args[0], pointer)));
  }
  args.insert(args.end(), counter.fixed.begin(), counter.fixed.end());
  if (is_float(op.params[1])) {
    args.push_back(
        convert(op.params[1], operate("and", {expression(g, U32), number(g.random.one_of<u32>({1, 15, 63}))})));
  } else if (counter.fixed.empty()) {
    args.push_back(g.random.percent(25) ? leaf(g, op.params[1]) : expression(g, op.params[1]));
  }
  if (counter.ledger) args.push_back(address(g.program, index(*counter.ledger, position)));
  made.push_back(evaluate(operate(op, std::move(args))));
  return made;
}

Block private_atomic(Context& g) {
  const auto owned = objects_where(g, [](const Object& o) { return o.access == Access::Owned && o.addressable; });
  if (owned.empty()) return {};
  const Expr cell = place_in(g, g.random.pick(owned));
  const Menu rows = atomics(g).where([&](const Operation& op) {
    return op.params[0] == cell.type.scalar && !op.ledger && !op.exact && op.commutes != Commutes::OwnBits;
  });
  if (rows.empty()) return {};
  const Operation& op = rows.pick(g.random);
  std::vector<Expr> args{address(g.program, cell)};
  if (op.algebra == "cas") {
    Expr test = condition(g, 0);
    args.push_back(select(std::move(test), cell, leaf(g, op.result)));
  }
  args.push_back(expression(g, op.params[1]));
  Expr effect = operate(op, std::move(args));
  return op.result != Void && g.random.percent(75) ? keep_result(g, std::move(effect))
                                                   : Block{evaluate(std::move(effect))};
}

Block scoped_fence(Context& g) {
  const Menu rows = g.policy.effects().where([](const Operation& op) { return op.effect == Effect::Fence; });
  return rows.empty() ? Block{} : Block{evaluate(operate(rows.pick(g.random), {}))};
}

Block read_counter(Context& g) {
  if (!g.in_kernel || g.counters.empty() || g.scope.together != Together::Block) return {};
  const Counter& counter = g.random.pick(g.counters);
  if (!counter.shared) return {};
  const Expr target = assignable_var(g).ref;
  Expr cell = index(counter.cells, cell_position(g, counter.cells.type.dims[0]));
  return {barrier(), assign(target, combine(g, target, std::move(cell))), barrier()};
}

}  // namespace warpsmith::grammar
