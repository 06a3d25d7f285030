// Chooses among the productions, and holds the plainest of them.
#include <algorithm>

#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

constexpr u32 kMaxDepth = 4;

Block assignment(Context& g) {
  Var& var = assignable_var(g);
  const Expr place = var.ref;
  Expr value = expression(g, place.type.scalar);
  // In a loop, a value that is not carried from trip to trip is dead in all trips but the last.
  if (var.unread || g.random.percent(g.scope.trips > 1 ? 75 : 25)) value = combine(g, place, std::move(value));
  var.unread = true;
  return {assign(place, std::move(value))};
}

struct Production {
  Block (*make)(Context&);
  Feature feature;
  u32 weight;
  bool nests = false;
};

using enum Feature;

// clang-format off
constexpr std::array kProductions = std::to_array<Production>({
    {branch, Branch, 4, true},
    {implied_branch, Implied, 2, true},
    {loop, Loop, 4, true},
    {loop_exit, Break, 3},
    {switch_cases, Switch, 2, true},
    {dense_switch, JumpTable, 3, true},
    {early_return, Return, 1},
    {jump, Goto, 3, true},
    {array_loop, Array, 3, true},
    {record_copy, Struct, 2},
    {record_copy, Vector, 1},
    {union_excursion, Union, 3},
    {byte_access, Bytes, 3},
    {retarget_pointer, Pointer, 2},
    {approximate_loop, Transcendental, 2, true},
    {math_call, Math, 4},
    {math_call, FastMath, 5},
    {change_shared_record, SharedRecord, 6},
    {copy_from_table, DeviceData, 3},
    {print, Print, 4},
    {assertion, Assert, 4},
    {function_call, Call, 5},
    {contended_atomic, Atomic, 4},
    {private_atomic, Atomic, 3},
    {read_counter, Atomic, 1},
    {leader_section, Atomic, 1, true},
    {exchange, Barrier, 6, true},
    {block_vote, BlockVote, 2},
    {shared_scan, Scan, 2},
    {leader_loop, LeaderLoop, 2, true},
    {warp_operation, Shuffle, 5},
    {warp_operation, Vote, 4},
    {warp_exchange, SyncWarp, 4, true},
    {copy_and_wait, AsyncCopy, 3},
    {copy_pipeline, AsyncCopy, 3},
    {bulk_load, BulkCopy, 3},
    {bulk_store, BulkCopy, 2},
    {array_operation, CacheControl, 4},
    {array_operation, Matrix, 6},
    {mbarrier_exchange, Mbarrier, 5},
    {named_exchange, NamedBarrier, 4},
    {message, Message, 3},
    {election, Elect, 2},
    {cluster_exchange, Cluster, 5},
    {contended_atomic, ScopedAtomic, 3},
    {private_atomic, ScopedAtomic, 2},
    {array_operation, ScopedAtomic, 3},
    {scoped_fence, ScopedAtomic, 1},
});
// clang-format on

Block production(Context& g) {
  std::array<u32, kProductions.size() + 3> weights{};
  for (size_t i = 0; i < kProductions.size(); ++i) {
    const Production& p = kProductions[i];
    if (!p.nests || (g.scope.depth < kMaxDepth && g.budget > 1)) weights[i] = p.weight * g.policy[p.feature];
  }
  weights[kProductions.size()] = 7 * static_cast<u32>(std::min<size_t>(g.scope.objects.size(), 3));
  weights[kProductions.size() + 1] = 45;
  weights.back() = g.policy.names_array_row() ? 15 : 2;
  // An assignment always fits, so this ends.
  while (true) {
    const size_t choice = g.random.weighted(weights);
    Block made = choice < kProductions.size()
                     ? kProductions[choice].make(g)
                     : std::array{object_store, assignment, array_operation}[choice - kProductions.size()](g);
    if (!made.empty()) return made;
    weights[choice] = 0;
  }
}

}  // namespace

Block statements(Context& g, u32 size) {
  const i32 stop = std::max(g.budget - static_cast<i32>(size), 0);
  Block block;
  do {
    --g.budget;
    Block made = production(g);
    g.budget -= static_cast<i32>(made.size() - 1) / 2;
    append(block, std::move(made));
  } while (g.budget > stop);
  return block;
}

Block hardware_statement(Context& g) {
  std::vector<u32> weights;
  weights.reserve(kProductions.size());
  for (const Production& p : kProductions)
    weights.push_back(is_hardware(p.feature) ? p.weight * g.policy[p.feature] : 0);
  Block made;
  while (made.empty() && std::ranges::max(weights) != 0) {
    const size_t choice = g.random.weighted(weights);
    made = kProductions[choice].make(g);
    weights[choice] = 0;
  }
  g.budget -= static_cast<i32>(made.size()) / 2;
  return made;
}

Stmt update(Context& g, const Expr& place) {
  Expr value = expression(g, place.type.scalar);
  return assign(place, g.random.percent(85) ? combine(g, place, std::move(value)) : std::move(value));
}

Block keep_result(Context& g, Expr effect) {
  const Expr result = add_local(g.function, effect.type);
  if (g.scope.jumped_into) g.prologue.push_back(assign(result, random_constant(g, result.type.scalar)));
  Var& var = assignable_var(g);
  var.unread = true;
  return {assign(result, std::move(effect)), assign(var.ref, combine(g, var.ref, result))};
}

}  // namespace warpsmith::grammar
