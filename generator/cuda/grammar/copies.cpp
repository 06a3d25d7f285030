// Productions of asynchronous copies: a few with their waits, pipelines, and bulk copies in each direction.
#include "generator/cuda/grammar/workspace.hpp"

namespace warpsmith::grammar {
namespace {

Stmt wait_for_all_but(Context& g, Sync kind, u32 groups) {
  return run(g, kind, {}, [=](const Operation& op) { return op.amount == groups; });
}

Expr below(const Expr& value, u32 bound) { return operate("lt", {value, number(bound)}); }

/// Runs `body` in one thread: a fixed one, or the one that the first warp elects.
Block by_leader(Context& g, Block body) {
  if (!g.policy.has(Feature::Elect) || !has_whole_warps(g)) return {by_first_thread(std::move(body))};
  const Expr elected = add_local(g.function, Scalar::U32);
  return {if_then(below(thread(), kWarpSize), {assign(elected, operate("elect", {number(~0U)})),
                                               if_then(operate("ne", {elected, number(0)}), std::move(body))})};
}

/// Some word among the first `groups` groups of four.
Stmt absorb_among(Context& g, const Words& first, const Expr& groups) {
  const Expr spot = plus(times(thread(), g.random.between(1, 5)), number(g.random.below(kTileWords)));
  return absorb(g, first.plus(operate("rem", {spot, times(groups, kTileWords)})), 1);
}

/// From 1 to the count of the block's threads.
Expr some_groups(Context& g, Block& made) {
  return held(g, made, plus(uniform_below(g, g.program.shape.block_threads()), number(1)));
}

Block own_bulk_store(Context& g, const Operation& op) {
  Block made;
  const Expr stage = held(g, made, any_below(g, kStages));
  const Words from = tile_of(g, stage);
  const Words to = target_of(g).plus(kTileWords * g.random.below(2));
  append(made, fill(g, from, kTileWords));
  if (op.eval) append(made, fill(g, to, kTileWords));
  append(made, {run(g, Sync::ProxyFence), evaluate(operate(op, {to.pointer(g), from.pointer(g), number(16)})),
                run(g, Sync::BulkCommit)});
  const u32 later = g.random.below(2);
  if (later != 0) made.push_back(run(g, Sync::BulkCommit));
  append(made, meanwhile(g));
  if (g.random.percent(40)) {
    made.push_back(wait_for_all_but(g, Sync::BulkWaitRead, later));
    append(made, fill(g, from, 1));
  }
  made.push_back(wait_for_all_but(g, Sync::BulkWait, later));
  made.push_back(absorb(g, to, kTileWords));
  return made;
}

/// The threads take turns at the block's part of the target, four words each.
Block common_bulk_store(Context& g, const Operation& op) {
  Block made;
  const Expr stage = held(g, made, uniform_below(g, kStages));
  const Expr groups = some_groups(g, made);
  const Words to = target_of(g, times(builtin(Builtin::Block), g.program.shape.block_threads()));
  append(made, fill(g, tile_of(g, stage), kTileWords));
  if (op.eval) {
    made.push_back(barrier());
    append(made, fill(g, to.plus(times(thread(), kTileWords)), kTileWords));
  }
  append(made, {run(g, Sync::ProxyFence), barrier()});
  const Stmt copy = evaluate(operate(op, {to.pointer(g), tile_of(g, stage, number(0)).pointer(g), times(groups, 16)}));
  append(made, by_leader(g, {copy, run(g, Sync::BulkCommit), wait_for_all_but(g, Sync::BulkWait, 0)}));
  append(made, {barrier(), absorb_among(g, to, groups), barrier()});
  return made;
}

}  // namespace

u32 copy_to(Context& g, Block& made, const Operation& op, const Words& to, const Words& from) {
  std::vector args{to.pointer(g), from.pointer(g)};
  // An operand that turns the source off by being large is a flag. Any other is a count of bytes.
  if (op.eval && op.eval({op.amount + 1, op.amount}) == 0) {
    args.push_back(cast(Scalar::U32, condition(g, 0)));
  } else if (op.eval) {
    args.push_back(g.random.percent(40) ? select(condition(g, 0), number(op.amount), number(0))
                                        : any_below(g, op.amount + 1));
  }
  made.push_back(evaluate(operate(op, std::move(args))));
  return op.amount / 4;
}

Block copy_and_wait(Context& g) {
  if (!may_claim(g)) return {};
  const Claim claim(g);
  Block made;
  const Expr first = held(g, made, any_below(g, kStages));
  const bool grouped = g.random.percent(65);
  std::vector<std::pair<Words, u32>> copies;
  for (u32 n = g.random.one_of<u32>({1, 1, 2, 3}); n > 0; --n) {
    const Operation& op = rows_for(g, Sync::Copy).pick(g.random);
    const Expr stage = copies.empty() ? first : modulo(plus(first, number(u32(copies.size()))), kStages);
    const Words to = tile_of(g, stage).plus(op.amount / 4 * g.random.below(16 / op.amount));
    copies.emplace_back(to, copy_to(g, made, op, to, any_source(g, op.amount / 4)));
    if (grouped) made.push_back(run(g, Sync::Commit));
  }
  append(made, meanwhile(g));
  if (!grouped) made.push_back(run(g, Sync::WaitAll));
  for (size_t i = 0; i < copies.size(); ++i) {
    if (grouped) made.push_back(wait_for_all_but(g, Sync::Wait, u32(copies.size() - 1 - i)));
    made.push_back(absorb(g, copies[i].first, copies[i].second));
  }
  return made;
}

/// The copies run `ahead` trips before their use, through a ring of stages.
Block copy_pipeline(Context& g) {
  if (!may_claim(g)) return {};
  const Claim claim(g);
  const Operation& op = rows_for(g, Sync::Copy).pick(g.random);
  const u32 ahead = g.random.below(kStages);
  const u32 ring = g.random.between(std::max(ahead + 1, 2U), kStages);
  const u32 trips = some_trips(g, 5) + 1;
  const u32 stride = g.random.between(1, kSpareSource / std::max(trips, kStages));
  const bool exchanges = g.scope.together == Together::Block && g.random.percent(60);
  auto fetch = [&](const Expr& trip) {
    Block made;
    copy_to(g, made, op, tile_of(g, modulo(trip, ring)),
            source_at(g, times(plus(times(trip, stride), thread()), kTileWords)));
    return made;
  };
  Block made = ahead == 0 ? Block{} : rounds(g, ahead, [&](const Expr& trip) {
    Block body = fetch(trip);
    body.push_back(run(g, Sync::Commit));
    return body;
  });
  append(made, rounds(g, trips, [&](const Expr& trip) {
           const Expr next = plus(trip, number(ahead));
           Block body = ahead == 0 ? fetch(next) : Block{if_then(below(next, trips), fetch(next))};
           append(body, {run(g, Sync::Commit), wait_for_all_but(g, Sync::Wait, ahead)});
           if (exchanges) body.push_back(barrier());
           const Expr owner = exchanges ? permuted_thread(g) : thread();
           body.push_back(absorb(g, tile_of(g, modulo(trip, ring), owner), op.amount / 4));
           append(body, meanwhile(g));
           if (exchanges) body.push_back(barrier());
           return body;
         }));
  if (ahead > trips) made.push_back(run(g, Sync::WaitAll));
  return made;
}

/// Each stage of a ring has an mbarrier that counts its bytes. One thread copies for all, or each for itself.
Block bulk_load(Context& g) {
  if (!may_claim(g, Together::Block)) return {};
  const Claim claim(g);
  Block made;
  const u32 threads = g.program.shape.block_threads();
  const bool each = g.random.percent(25);
  const Expr groups = each ? number(threads) : some_groups(g, made);
  const u32 trips = some_trips(g, 5);
  const u32 ahead = trips > 1 ? g.random.below(2) : 0;
  const u32 ring = g.random.between(ahead + 1, std::min(trips, 3U));
  const Expr start = held(g, made, uniform_below(g, kSpareSource - trips));
  auto fetch = [&](const Expr& trip) {
    const Expr stage = modulo(trip, ring);
    const Expr gate = gate_at(g, stage);
    const Expr owner = each ? thread() : number(0);
    const Expr bytes = each ? number(16) : times(groups, 16);
    const Words from = source_at(g, times(plus(plus(start, trip), owner), kTileWords));
    const Stmt copy = run(g, Sync::BulkLoad, {tile_of(g, stage, owner).pointer(g), from.pointer(g), bytes, gate});
    Block body = g.random.percent(30) ? Block{run(g, Sync::Expect, {gate, bytes}), copy, run(g, Sync::Arrive, {gate})}
                                      : Block{run(g, Sync::ArriveExpect, {gate, bytes}), copy};
    return each ? body : by_leader(g, std::move(body));
  };
  Block open;
  Block close;
  for (u32 stage = 0; stage < ring; ++stage) {
    open.push_back(run(g, Sync::Init, {gate_at(g, number(stage)), number(each ? threads : 1)}));
    close.push_back(run(g, Sync::Invalidate, {gate_at(g, number(stage))}));
  }
  append(made, {by_first_thread(std::move(open)), run(g, Sync::ProxyFence), barrier()});
  if (ahead != 0) append(made, fetch(number(0)));
  append(made, rounds(g, trips, [&](const Expr& trip) {
           const Expr next = plus(trip, number(ahead));
           Block body = ahead == 0 ? fetch(next) : Block{if_then(below(next, trips), fetch(next))};
           const Expr lap = ring == 1 ? trip : operate("div", {trip, number(ring)});
           body.push_back(run(g, Sync::WaitParity, {gate_at(g, modulo(trip, ring)), modulo(lap, 2)}));
           body.push_back(absorb_among(g, tile_of(g, modulo(trip, ring), number(0)), groups));
           append(body, meanwhile(g));
           if (trips > ring) body.push_back(run(g, Sync::ProxyFence));
           body.push_back(barrier());
           return body;
         }));
  made.push_back(by_first_thread(std::move(close)));
  return made;
}

Block bulk_store(Context& g) {
  if (!may_claim(g)) return {};
  const Claim claim(g);
  const Operation& op = rows_for(g, Sync::BulkStore).pick(g.random);
  return g.scope.together == Together::Block && g.random.percent(60) ? common_bulk_store(g, op) : own_bulk_store(g, op);
}

}  // namespace warpsmith::grammar
