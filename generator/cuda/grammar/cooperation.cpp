// Productions in which threads work together. Between statements each thread owns its own element of every
// exchanged array. A production may change that behind a barrier, and restores it with another.
#include <numeric>

#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

Object* array_at_home(Context& g) {
  std::vector<Object*> found;
  for (Object& o : g.scope.objects) {
    if (o.exchanged && o.access == Access::Owned && o.slot == thread()) found.push_back(&o);
  }
  return found.empty() ? nullptr : g.random.pick(found);
}

Expr leading_thread(Context& g) {
  return operate("eq", {thread(), number(g.random.percent(70) ? 0 : g.random.below(g.program.shape.block_threads()))});
}

/// Stores to the array, then hands it over as `access` says between two `fence`s.
Block hand_over(Context& g, Access access, const Stmt& fence) {
  const Nested nested(g);
  Object* array = array_at_home(g);
  if (array == nullptr) return {};
  Block made{update(g, place_in(g, *array)), fence};
  seal(g);
  array->access = access;
  if (access == Access::Owned) array->slot = permuted_thread(g);
  const Object now = *array;
  made.push_back(absorb(g, place_in(g, now)));
  if (access == Access::Owned) made.push_back(update(g, place_in(g, now)));
  if (g.random.percent(50)) append(made, statements(g, 2));
  made.push_back(fence);
  return made;
}

/// The lanes that exist in this thread's warp.
Expr present_lanes(const Context& g) {
  const u32 threads = g.program.shape.block_threads();
  if (threads % kWarpSize == 0) return number(~0U);
  return select(operate("lt", {thread(), number(threads / kWarpSize * kWarpSize)}), number(~0U),
                number((1U << (threads % kWarpSize)) - 1));
}

/// The operands after the mask. A shuffle stays inside its group of `group` lanes, or reads the lane `source`.
Block warp_call(Context& g, const Operation& op, Expr mask, u32 group, const std::optional<Expr>& source) {
  std::vector<Expr> args{std::move(mask), expression(g, op.params[1])};
  if (op.family == "match") args[1] = operate("and", {args[1], constant(op.params[1], 3)});
  if (op.family == "shuffle") {
    const Expr amount = g.random.percent(60) ? number(g.random.between(1, group - 1)) : cast(U32, in_range(g, group));
    args.push_back(cast(op.params[2], source.value_or(amount)));
    if (op.params.size() == 4) args.push_back(constant(I32, group));
  }
  return keep_result(g, operate(op, std::move(args)));
}

Block in_whole_warps(Context& g, const Operation& op) {
  const Expr lane = builtin(Builtin::Lane);
  const bool shuffle = op.family == "shuffle";
  const bool any_lanes = !shuffle || (op.name == "shfl_sync" && op.params.size() == 3);
  if (any_lanes && g.random.percent(40)) {
    // The lanes that pass a test, or a fixed set of them.
    const Expr mask = add_local(g.function, U32);
    Block made{assign(mask, g.random.percent(65) ? operate("ballot_sync", {number(~0U), condition(g)})
                                                 : number(static_cast<u32>(g.random.next())))};
    const Expr member = operate("ne", {operate("and", {operate("shr", {mask, lane}), number(1)}), number(0)});
    made.push_back(if_then(member, warp_call(g, op, mask, kWarpSize,
                                             operate("sub", {operate("ffs", {cast(I32, mask)}), constant(I32, 1)}))));
    return made;
  }
  const u32 group = (shuffle && op.params.size() == 3) ? kWarpSize : g.random.one_of<u32>({2, 4, 8, 16, 32});
  if (group == kWarpSize || g.random.percent(50)) return warp_call(g, op, number(~0U), group, {});
  return warp_call(
      g, op, operate("shl", {number((1U << group) - 1), operate("and", {lane, number(kWarpSize - group)})}), group, {});
}

}  // namespace

void seal(Context& g) {
  g.scope.may_break = g.scope.may_continue = g.scope.may_return = false;
  g.scope.recent.clear();
}

Stmt absorb(Context& g, Expr value) {
  Var& var = assignable_var(g);
  var.unread = true;
  return assign(var.ref, combine(g, var.ref, std::move(value)));
}

Expr permuted_thread(Context& g) {
  const u32 threads = g.program.shape.block_threads();
  if (g.random.percent(25)) return operate("sub", {number(threads - 1), thread()});
  u32 factor = g.random.one_of<u32>({1, 1, 3, 7, 11});
  if (std::gcd(factor, threads) != 1) factor = 1;
  const Expr scaled = factor == 1 ? thread() : operate("mul", {thread(), number(factor)});
  return operate("rem", {operate("add", {scaled, number(g.random.between(1, threads - 1))}), number(threads)});
}

Block exchange(Context& g) {
  if (g.scope.together != Together::Block) return {};
  return hand_over(g, g.random.percent(60) ? Access::ReadOnly : Access::Owned, barrier());
}

Block warp_exchange(Context& g) {
  if (g.scope.together == Together::Thread) return {};
  return hand_over(g, Access::WarpRead, evaluate(operate("syncwarp", {present_lanes(g)})));
}

Block block_vote(Context& g) {
  if (g.scope.together != Together::Block) return {};
  const Menu algorithms = g.policy.effects().where(
      [](const Operation& op) { return op.feature == Feature::Algorithm && op.effect == Effect::Block; });
  if (!algorithms.empty() && g.random.percent(70)) {
    const Operation& op = algorithms.pick(g.random);
    return keep_result(g, operate(op, {expression(g, U32)}));
  }
  const char* name = g.random.one_of({"syncthreads_count", "syncthreads_count", "syncthreads_and", "syncthreads_or"});
  return keep_result(g, operate(name, {condition(g)}));
}

Block warp_operation(Context& g) {
  const Menu rows = g.policy.effects().where([](const Operation& op) {
    return op.effect == Effect::Warp && op.result != Void && op.feature != Feature::Elect;
  });
  if (g.scope.together == Together::Thread || rows.empty()) return {};
  const u32 threads = g.program.shape.block_threads();
  Block made = in_whole_warps(g, rows.pick(g.random));
  if (threads % kWarpSize == 0) return made;
  return {if_then(operate("lt", {thread(), number(threads / kWarpSize * kWarpSize)}), std::move(made))};
}

/// A prefix scan with doubling distances, or a tree reduction with halving ones.
Block shared_scan(Context& g) {
  const Object* array = array_at_home(g);
  if (g.scope.together != Together::Block || array == nullptr || array->base.type.record >= 0 || g.scope.trips > 4)
    return {};
  const Expr base = array->base;
  const Expr mine = index(base, thread());
  const u32 threads = g.program.shape.block_threads();
  const Expr step = add_local(g.function, U32);
  Block made{update(g, mine), barrier()};
  if (g.random.percent(50)) {
    const Expr sum = add_local(g.function, mine.type);
    const Expr has_left = operate("ge", {thread(), step});
    Block trip{assign(sum, mine),
               if_then(has_left, {assign(sum, combine(g, sum, index(base, operate("sub", {thread(), step}))))}),
               barrier(), assign(mine, sum), barrier()};
    made.push_back(for_loop(step, number(1), operate("lt", {step, number(threads)}), operate("mul", {step, number(2)}),
                            std::move(trip)));
    made.push_back(absorb(g, mine));
  } else {
    const Expr other = operate("add", {thread(), step});
    const Expr active = operate("and", {operate("lt", {thread(), step}), operate("lt", {other, number(threads)})});
    Block trip{if_then(active, {assign(mine, combine(g, mine, index(base, other)))}), barrier()};
    made.push_back(for_loop(step, number(std::bit_ceil(threads) / 2), operate("gt", {step, number(0)}),
                            operate("shr", {step, number(1)}), std::move(trip)));
    append(made, {absorb(g, index(base, number(0))), barrier()});
  }
  g.budget -= 3;
  return made;
}

/// One thread counts a volatile shared variable down, by its own data, and all threads loop until it is spent.
Block leader_loop(Context& g) {
  if (!g.in_kernel || g.scope.together != Together::Block || g.scope.trips > 6) return {};
  const Nested nested(g);
  seal(g);
  const u32 trips = g.random.between(2, 5);
  g.scope.trips *= trips;
  g.scope.uniform_loop = true;
  const Expr left = add_global(g.program, {.type = I32, .storage = Storage::Shared, .qualifier = Qualifier::Volatile});
  const Expr is_leader = leading_thread(g);
  Block trip{absorb(g, left)};
  append(trip, statements(g, 3));
  const Expr stride = operate("add", {cast(I32, condition(g, 0)), constant(I32, 1)});
  append(trip, {barrier(), if_then(is_leader, {assign(left, operate("sub", {left, stride}))}), barrier()});
  return {if_then(is_leader, {assign(left, constant(I32, trips))}),
          barrier(),
          {.kind = StmtKind::While, .exprs = {operate("gt", {left, constant(I32, 0)})}, .blocks = {std::move(trip)}},
          barrier()};
}

/// One thread works alone between two barriers, with atomics and a fence.
Block leader_section(Context& g) {
  if (g.scope.together != Together::Block) return {};
  const Nested nested(g);
  seal(g);
  g.scope.together = Together::Thread;
  Block section = statements(g, 1);
  append(section, g.random.percent(60) ? contended_atomic(g) : private_atomic(g));
  section.insert(g.random.percent(50) ? section.begin() : section.end(), evaluate(operate("threadfence", {})));
  return {barrier(), if_then(leading_thread(g), std::move(section)), barrier()};
}

/// Each block publishes a value a thread, and the block that ends last combines them.
Block last_block(Context& g) {
  const Shape& shape = g.program.shape;
  const Scalar type = g.policy.integer_type(g.random, 64);
  const Expr parts =
      add_global(g.program, {.type = Type(type).array(shape.grid, shape.block_threads()), .storage = Storage::Output});
  const Expr totals =
      add_global(g.program, {.type = Type(type).array(shape.block_threads()), .storage = Storage::Output});
  const Expr arrivals = add_global(g.program, {.type = Type(U32).array(1),
                                               .storage = Storage::Global,
                                               .data = std::vector(g.program.input_sets, std::vector<Bits>{0})});
  const Stmt publish = assign(index(index(parts, builtin(Builtin::Block)), thread()), expression(g, type));
  const Expr sum = add_local(g.function, type);
  const Expr block = add_local(g.function, U32);
  Expr part = index(index(parts, block), permuted_thread(g));
  Block finish{assign(sum, random_constant(g, type))};
  finish.push_back(counted_loop(block, shape.grid, {assign(sum, combine(g, sum, std::move(part)))}));
  finish.push_back(assign(index(totals, thread()), sum));
  return {publish, {.kind = StmtKind::LastBlock, .exprs = {arrivals}, .blocks = {std::move(finish)}}};
}

}  // namespace warpsmith::grammar
