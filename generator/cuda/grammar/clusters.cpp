// Productions in which the blocks of a cluster use each other's shared memory. Each starts and ends with the
// cluster's barrier, so no block is reached before it has started or after it has ended.
#include "generator/cuda/grammar/workspace.hpp"

namespace warpsmith::grammar {
namespace {

Stmt half_barrier(Context& g, Sync kind) {
  return run(g, kind, {}, [&](const Operation& op) { return op.aligned == 0 || has_whole_warps(g); });
}

/// A block other than this one, and another for each block.
Expr other_block(Context& g) {
  const u32 blocks = g.program.shape.grid;
  return modulo(plus(builtin(Builtin::Block), number(g.random.between(1, blocks - 1))), blocks);
}

const Operation& remote_access(Context& g, Passing::Mode mode) {
  return g.policy.on_arrays()
      .where([&](const Operation& op) {
        return is_for_cluster(op) && op.passing[mode == Passing::Mode::Read ? 1 : 0].by_address;
      })
      .pick(g.random);
}

/// Stores to some thread's part of the stage in another block. Gives the count of words.
u32 store_remotely(Context& g, Block& made, const Expr& stage, const Expr& block) {
  const Operation& op = remote_access(g, Passing::Mode::Write);
  const u32 count = op.passing[0].slots;
  const Words words{add_local(g.function, Type(Scalar::U32).array(count)), number(0)};
  append(made, fill(g, words, count));
  const Expr owner = permuted_thread(g);
  made.push_back(evaluate(operate(op, {tile_of(g, stage, owner).pointer(g), words.pointer(g), block})));
  return count;
}

Block pull(Context& g, const Expr& stage) {
  const Operation& op = remote_access(g, Passing::Mode::Read);
  const u32 count = op.passing[0].slots;
  Block made = fill(g, tile_of(g, stage), count);
  made.push_back(half_barrier(g, Sync::ClusterArrive));
  append(made, meanwhile(g));
  made.push_back(half_barrier(g, Sync::ClusterWait));
  const Words words{add_local(g.function, Type(Scalar::U32).array(count)), number(0)};
  const Expr owner = any_below(g, g.program.shape.block_threads());
  const Expr block = g.random.percent(50) ? other_block(g) : any_below(g, g.program.shape.grid);
  made.push_back(evaluate(operate(op, {words.pointer(g), tile_of(g, stage, owner).pointer(g), block})));
  made.push_back(absorb(g, words, count));
  append(made, cluster_barrier(g));
  return made;
}

Block push(Context& g, const Expr& stage) {
  Block made = cluster_barrier(g);
  const u32 count = store_remotely(g, made, stage, other_block(g));
  append(made, cluster_barrier(g));
  made.push_back(absorb(g, tile_of(g, stage), count));
  return made;
}

/// The receiver waits at an mbarrier of its own, for the senders' arrivals or for the bytes of a bulk copy.
Block send(Context& g, const Expr& stage) {
  const u32 threads = g.program.shape.block_threads();
  const Expr gate = gate_at(g, number(g.random.below(kStages)));
  const Expr block = other_block(g);
  const Operation* bulk = g.random.percent(50) ? &rows_for(g, Sync::BulkLoad, is_for_cluster).pick(g.random) : nullptr;
  const Expr spare = modulo(plus(stage, number(1)), kStages);
  Block made{by_first_thread({run(g, Sync::Init, {gate, number(bulk != nullptr ? 1 : threads)}, is_for_cluster)})};
  if (bulk != nullptr) {
    append(made, fill(g, tile_of(g, spare), kTileWords));
    if (bulk->eval) append(made, fill(g, tile_of(g, stage), kTileWords));
    made.push_back(run(g, Sync::ProxyFence));
  }
  append(made, cluster_barrier(g));
  u32 count = kTileWords;
  if (bulk != nullptr) {
    const Expr bytes = number(16 * threads);
    made.push_back(
        by_first_thread({run(g, Sync::ArriveExpect, {gate, bytes}),
                         evaluate(operate(*bulk, {tile_of(g, stage, number(0)).pointer(g),
                                                  tile_of(g, spare, number(0)).pointer(g), bytes, gate, block}))}));
  } else {
    count = store_remotely(g, made, stage, block);
    made.push_back(run(g, Sync::Arrive, {gate, block}, is_for_cluster));
  }
  append(made, {run(g, Sync::WaitParity, {gate, number(0)}, is_for_cluster), absorb(g, tile_of(g, stage), count)});
  append(made, cluster_barrier(g));
  made.push_back(by_first_thread({run(g, Sync::Invalidate, {gate})}));
  return made;
}

}  // namespace

Block cluster_barrier(Context& g) { return {half_barrier(g, Sync::ClusterArrive), half_barrier(g, Sync::ClusterWait)}; }

Block cluster_exchange(Context& g) {
  if (!may_claim(g, Together::Block) || g.scope.trips > 12) return {};
  const Claim claim(g);
  Block made;
  const Expr stage = held(g, made, uniform_below(g, kStages));
  append(made, g.random.one_of({pull, push, send, send})(g, stage));
  return made;
}

}  // namespace warpsmith::grammar
