// Productions in which the threads of a block pass words to each other without __syncthreads: all to all in
// rounds, from producers to consumers, through flags, and from an elected lane.
#include "generator/cuda/grammar/workspace.hpp"

namespace warpsmith::grammar {
namespace {

/// A barrier in two halves, each made for a round.
struct Channel {
  std::function<Block(const Expr&)> arrive;
  std::function<Block(const Expr&)> wait;
};

Channel mbarrier_channel(Context& g, const Expr& gate, u32 flip = 0) {
  return {[&g, gate](const Expr&) { return Block{run(g, Sync::Arrive, {gate})}; },
          [&g, gate, flip](const Expr& round) {
            return Block{run(g, Sync::WaitParity, {gate, modulo(plus(round, number(flip)), 2)})};
          }};
}

/// The first `count` gates live while `body` runs.
Block with_gates(Context& g, const std::vector<u32>& counts, Block body) {
  Block open;
  Block close;
  for (u32 i = 0; i < counts.size(); ++i) {
    open.push_back(run(g, Sync::Init, {gate_at(g, number(i)), number(counts[i])}));
    close.push_back(run(g, Sync::Invalidate, {gate_at(g, number(i))}));
  }
  body.insert(body.begin(), {by_first_thread(std::move(open)), barrier()});
  append(body, {barrier(), by_first_thread(std::move(close))});
  return body;
}

/// Each round has the other of two stages, so its writes cannot meet the reads of the round before.
/// `send` gives the count of words that it has set.
Block exchange_rounds(Context& g, const Channel& channel, const std::function<u32(Block&, const Words&)>& send) {
  return rounds(g, some_trips(g, 4), [&](const Expr& round) {
    Block body;
    const u32 words = send(body, tile_of(g, modulo(round, 2)));
    append(body, channel.arrive(round));
    append(body, meanwhile(g));
    append(body, channel.wait(round));
    const Expr other = permuted_thread(g);
    body.push_back(absorb(g, tile_of(g, modulo(round, 2), other), words));
    return body;
  });
}

u32 send_word(Context& g, Block& body, const Words& to) {
  append(body, fill(g, to, 1));
  return 1;
}

/// The threads below `producers` fill a stage when it is `empty`, and the others read it when it is `full`.
/// With `wait_first`, the producers' first wait passes at once. Otherwise they wait after each round.
Stmt producers_and_consumers(Context& g, u32 producers, const Channel& full, const Channel& empty, bool wait_first) {
  const u32 trips = some_trips(g, 4);
  const Expr stage = number(g.random.below(kStages));
  g.scope.together = has_whole_warps(g) ? Together::Warp : Together::Thread;
  Block produce = rounds(g, trips, [&](const Expr& round) {
    Block body = meanwhile(g);
    if (wait_first) append(body, empty.wait(round));
    send_word(g, body, tile_of(g, stage));
    append(body, full.arrive(round));
    if (!wait_first) append(body, empty.wait(round));
    return body;
  });
  Block consume = rounds(g, trips, [&](const Expr& round) {
    Block body = full.wait(round);
    body.push_back(absorb(g, tile_of(g, stage, modulo(plus(thread(), round), producers)), 1));
    append(body, empty.arrive(round));
    append(body, meanwhile(g));
    return body;
  });
  return if_then(operate("lt", {thread(), number(producers)}), std::move(produce), std::move(consume));
}

u32 some_warps(Context& g) {
  return kWarpSize * g.random.between(1, (g.program.shape.block_threads() - 1) / kWarpSize);
}

}  // namespace

Block mbarrier_exchange(Context& g) {
  if (!may_claim(g, Together::Block)) return {};
  const Claim claim(g);
  const u32 threads = g.program.shape.block_threads();
  const Expr gate = gate_at(g, number(0));
  Channel channel = mbarrier_channel(g, gate);
  auto plain = [&](Block& body, const Words& to) { return send_word(g, body, to); };
  const u32 many = rows_for(g, Sync::ArriveMany).empty() ? 0 : 1;
  switch (g.random.weighted({3, 2, many, g.policy[Feature::AsyncCopy] + 1, threads > kWarpSize ? 4U : 0U})) {
    case 0: return with_gates(g, {threads}, exchange_rounds(g, channel, plain));
    case 1:
      channel = {[](const Expr&) { return Block{}; },
                 [&](const Expr&) { return Block{run(g, Sync::ArriveAndWait, {gate})}; }};
      return with_gates(g, {threads}, exchange_rounds(g, channel, plain));
    case 2: {
      const u32 each = g.random.between(2, 5);
      channel.arrive = [&](const Expr&) { return Block{run(g, Sync::ArriveMany, {gate, number(each)})}; };
      return with_gates(g, {each * threads}, exchange_rounds(g, channel, plain));
    }
    case 3:
      return with_gates(g, {2 * threads}, exchange_rounds(g, channel, [&](Block& body, const Words& to) {
                          const Operation& op = rows_for(g, Sync::Copy).pick(g.random);
                          const u32 words = copy_to(g, body, op, to, any_source(g, op.amount / 4));
                          body.push_back(run(g, Sync::ArriveAfterCopies, {gate}));
                          return words;
                        }));
    default: {
      const u32 producers = some_warps(g);
      const bool wait_first = g.random.percent(60);
      const Channel empty = mbarrier_channel(g, gate_at(g, number(1)), wait_first ? 1 : 0);
      return with_gates(g, {producers, threads - producers},
                        {producers_and_consumers(g, producers, channel, empty, wait_first)});
    }
  }
}

Block named_exchange(Context& g) {
  const u32 threads = g.program.shape.block_threads();
  if (!may_claim(g, Together::Block) || !has_whole_warps(g) || threads == kWarpSize) return {};
  const Claim claim(g);
  Block made;
  const Expr first = held(g, made, plus(uniform_below(g, 6), number(1)));
  auto named = [&](const Expr& id, u32 count) {
    return Channel{[=, &g](const Expr&) { return Block{run(g, Sync::NamedArrive, {id, number(count)})}; },
                   [=, &g](const Expr&) { return Block{run(g, Sync::NamedSync, {id, number(count)})}; }};
  };
  if (g.random.percent(60)) {
    const u32 producers = some_warps(g);
    made.push_back(
        producers_and_consumers(g, producers, named(first, threads), named(plus(first, number(1)), threads), false));
  } else if (g.random.percent(50)) {
    // Each warp has a barrier of its own.
    const Channel own = named(plus(first, operate("div", {thread(), number(kWarpSize)})), kWarpSize);
    send_word(g, made, tile_of(g, number(0)));
    append(made, own.wait({}));
    made.push_back(absorb(g, tile_of(g, number(0), operate("xor", {thread(), number(g.random.between(1, 31))})), 1));
  } else {
    const Channel all{[](const Expr&) { return Block{}; }, named(first, threads).wait};
    append(made, exchange_rounds(g, all, [&](Block& body, const Words& to) { return send_word(g, body, to); }));
  }
  made.push_back(barrier());
  return made;
}

/// Each round has a word and a flag of its own in every thread's part of the target. A thread signals before it
/// waits, and waits only for threads that run at the same time as it does.
Block message(Context& g) {
  if (!may_claim(g, Together::Block)) return {};
  const Claim claim(g);
  const Shape& shape = g.program.shape;
  const bool across = g.policy.has(Feature::Cluster) && g.random.percent(70);
  const RowTest reaches = [&](const Operation& op) {
    return op.scope != (across ? SyncScope::Block : SyncScope::Cluster);
  };
  auto meet = [&] { return across ? cluster_barrier(g) : Block{barrier()}; };
  const u32 trips = some_trips(g, kTargetWords / 2);
  const Words flags = target_of(g).plus(kTargetWords / 2);
  Block made;
  for (u32 i = 0; i < trips; ++i) made.push_back(assign(flags.plus(i).word(), number(0)));
  append(made, meet());
  const Expr block = across ? modulo(plus(builtin(Builtin::Block), number(1)), shape.grid) : builtin(Builtin::Block);
  const Expr peer = held(g, made, plus(times(block, shape.block_threads()), permuted_thread(g)));
  const bool counts = g.random.percent(40);
  const u32 step = g.random.between(1, 9);
  append(made, rounds(g, trips, [&](const Expr& round) {
           auto flag_of = [&](const Expr& owner) {
             return target_of(g, owner).plus(kTargetWords / 2).plus(round).pointer(g);
           };
           const Expr own =
               counts ? times(builtin(Builtin::Block), shape.block_threads()) : builtin(Builtin::GlobalThread);
           Block body = fill(g, target_of(g).plus(round), 1);
           body.push_back(run(g, counts ? Sync::Add : Sync::Post, {flag_of(own), number(step)}, reaches));
           append(body, meanwhile(g));
           body.push_back(run(g, Sync::Await,
                              {flag_of(counts ? times(block, shape.block_threads()) : peer),
                               number(step * (counts ? shape.block_threads() : 1))},
                              reaches));
           body.push_back(absorb(g, target_of(g, peer).plus(round), 1));
           return body;
         }));
  append(made, meet());
  return made;
}

/// Whichever lane is elected leaves the same word for its warp.
Block election(Context& g) {
  if (!may_claim(g, Together::Warp) || !has_whole_warps(g)) return {};
  const Claim claim(g);
  const Expr mask = number(g.random.percent(60) ? ~0U : static_cast<u32>(g.random.next()) | 1);
  const Stmt meet = evaluate(operate("syncwarp", {number(~0U)}));
  const Words spot = tile_of(g, number(g.random.below(kStages)), operate("and", {thread(), number(~(kWarpSize - 1))}));
  const Expr elected = add_local(g.function, Scalar::U32);
  Block vote{
      assign(elected, operate("elect", {mask})),
      if_then(operate("ne", {elected, number(0)}), {assign(spot.word(), uniform_expression(g, Scalar::U32, 2))})};
  const Expr member = operate("and", {operate("shr", {mask, builtin(Builtin::Lane)}), number(1)});
  Block made{meet};
  append(made, mask == number(~0U) ? vote : Block{if_then(operate("ne", {member, number(0)}), vote)});
  append(made, {meet, absorb(g, spot, 1), meet});
  return made;
}

}  // namespace warpsmith::grammar
