#include "generator/cuda/reference/signals.hpp"

#include <algorithm>

namespace warpsmith {
namespace {

constexpr u32 kNamedBarriers = 16;
constexpr u32 kMostArrivals = (1 << 20) - 1;

/// The first of so many cells.
u32 cells_at(Bits pointer, u32 count = 1) {
  const auto p = from_bits<Pointer>(pointer);
  if (count > p.count - p.position) refuse(Violation::OutOfRange, "an asynchronous copy is out of range");
  return p.first + p.position;
}

bool is_remote(const Operation& op, const Operands& operands, const Actor& actor) {
  return op.passing[0].region == Region::Remote && operands[op.params.size() - 1] != actor.block;
}

Clocks& started(Clocks& clocks, u32 first_block, u32 blocks) {
  clocks.start(first_block, blocks);
  return clocks;
}

}  // namespace

Signals::Signals(Memory& memory, u32 first_block, u32 blocks, u32 block_threads)
    : memory_(memory),
      clocks_(started(*memory.clocks(), first_block, blocks)),
      first_block_(first_block),
      blocks_(blocks),
      block_threads_(block_threads),
      threads_(size_t{blocks} * block_threads),
      cluster_(clocks_, blocks * block_threads) {}

void Signals::copy(const Operation& op, const Operands& operands, const Actor& actor) {
  const Bits bytes = op.eval ? op.eval({operands[2], op.amount}) : op.amount;
  if (bytes > op.amount) refuse(Violation::OutOfRange, "a copy reads more bytes than it writes");
  const Event event{clocks_.agent(Agent::Copies, actor), ++threads_[clocks_.number(actor)].copies.issued};
  const u32 words = op.amount / 4;
  const u32 to = cells_at(operands[0], words);
  const u32 from = cells_at(operands[1], words);
  for (u32 i = 0; i < words; ++i) {
    const u32 kept = std::clamp(u32(bytes), 4 * i, (4 * i) + 4) - (4 * i);
    memory_.store_as(event, to + i, low_bits(memory_.load_as(event, from + i, actor, false), 8 * kept), actor, false);
  }
}

void Signals::bulk_copy(const Operation& op, const Operands& operands, const Actor& actor) {
  const auto bytes = u32(operands[2]);
  if (bytes == 0 || bytes % 16 != 0) refuse(Violation::Misaligned, "a bulk copy is not of a multiple of 16 bytes");
  const bool remote = is_remote(op, operands, actor);
  if (op.passing[0].region == Region::Remote && !remote)
    refuse(Violation::Protocol, "a block sends a bulk copy to itself");
  Gate* gate = op.sync == Sync::BulkLoad ? &mbarrier(operands[3], actor) : nullptr;
  const u32 issued = gate != nullptr ? 0 : ++threads_[clocks_.number(actor)].bulk.issued;
  const Event reads = gate != nullptr ? gate->next() : Event{clocks_.agent(Agent::BulkReads, actor), issued};
  const Event writes = gate != nullptr ? gate->next() : Event{clocks_.agent(Agent::BulkWrites, actor), issued};
  const u32 to = cells_at(operands[0], bytes / 4);
  const u32 from = cells_at(operands[1], bytes / 4);
  for (u32 i = 0; i < bytes / 4; ++i) {
    const Bits word = memory_.load_as(reads, from + i, actor, true);
    memory_.store_as(writes, to + i, op.eval ? op.eval({memory_.peek(to + i), word}) : word, actor, true);
  }
  if (gate == nullptr) return;
  clocks_.access(cells_at(operands[3]), {gate->next(), Use::Read, actor.block}, actor, true);
  gate->deliver(actor, bytes, remote);
}

void Signals::wait_for(const Groups& groups, u32 pending, Agent kind, const Actor& actor) {
  u32& known = clocks_.of(actor)[clocks_.agent(kind, actor)];
  if (groups.closed.size() > pending) known = std::max(known, groups.closed[groups.closed.size() - 1 - pending]);
}

Gate& Signals::mbarrier(Bits pointer, const Actor& actor) {
  const u32 cell = cells_at(pointer);
  const auto found = mbarriers_.find(cell);
  // Its cell counts as unset while it lives, so a load of it is refused there, and a store shows here.
  if (found == mbarriers_.end() || memory_.is_set(cell))
    refuse(Violation::Protocol, "an mbarrier is used that was not initialized, or was overwritten");
  clocks_.access(cell, Use::Read, actor);
  return found->second;
}

Gate& Signals::named_barrier(const Operands& operands, const Actor& actor) {
  const auto count = u32(operands[1]);
  if (operands[0] == 0 || operands[0] >= kNamedBarriers || count == 0 || count % kWarpSize != 0)
    refuse(Violation::Protocol, "a named barrier is not one of 1 to 15, or not for whole warps");
  Gate& gate = named_.try_emplace({actor.block, u32(operands[0])}, clocks_, count).first->second;
  gate.set_count(count);
  return gate;
}

void Signals::arrive(Gate& gate, const Actor& actor, u32 count, bool remote) {
  threads_[clocks_.number(actor)].awaited = gate.next().time;
  gate.arrive(actor, count, clocks_.of(actor), remote);
  ++clocks_.of(actor)[clocks_.number(actor)];
}

void Signals::check_scope(const Operation& op, u32 cell, const Actor& actor) const {
  for (const Clocks::Record& record : clocks_.records(cell)) {
    if (record.use < Use::Add || record.block == actor.block) continue;
    // Only the blocks of a cluster are sure to run at the same time.
    if (blocks_ == 1 || op.scope == SyncScope::Block || record.scope == SyncScope::Block)
      refuse(Violation::Protocol, "a flag passes between blocks that are no cluster, or with the scope of a block");
  }
}

void Signals::signal(const Operation& op, const Operands& operands, const Actor& actor) {
  const u32 cell = cells_at(operands[0]);
  const Bits old = memory_.peek(cell);
  const Bits now = op.sync == Sync::Add ? old + operands[1] : operands[1];
  if (now <= old || now > UINT32_MAX) refuse(Violation::Protocol, "a flag does not grow");
  check_scope(op, cell, actor);
  clocks_.access(cell, {clocks_.now(actor), op.sync == Sync::Add ? Use::Add : Use::Post, actor.block, op.scope}, actor);
  memory_.poke(cell, now);
  clocks_.release(actor, flags_[cell]);
}

bool Signals::await(const Operation& op, const Operands& operands, const Actor& actor) {
  const u32 cell = cells_at(operands[0]);
  // A flag that passes the value leaves open which signals the wait has seen. It then never ends here.
  if (memory_.peek(cell) != operands[1]) return false;
  check_scope(op, cell, actor);
  for (const Clocks::Record& record : clocks_.records(cell)) {
    if ((record.use == Use::Write || record.use == Use::Atomic) && !clocks_.precedes(record, clocks_.of(actor)))
      refuse(Violation::DataRace, "a data race: a flag is awaited while a plain access changes it");
  }
  join(clocks_.of(actor), flags_[cell]);
  clocks_.access(cell, Use::Read, actor);
  return true;
}

void Signals::begin(const Operation& op, const Operands& operands, const Actor& actor) {
  ThreadState& own = threads_[clocks_.number(actor)];
  switch (op.sync) {
    using enum Sync;
    case Copy: return copy(op, operands, actor);
    case Commit: return own.copies.closed.push_back(own.copies.issued);
    case WaitAll: own.copies.closed.push_back(own.copies.issued); [[fallthrough]];
    case Wait: return wait_for(own.copies, op.amount, Agent::Copies, actor);
    case BulkLoad:
    case BulkStore: return bulk_copy(op, operands, actor);
    case BulkCommit: return own.bulk.closed.push_back(own.bulk.issued);
    case BulkWait: wait_for(own.bulk, op.amount, Agent::BulkWrites, actor); [[fallthrough]];
    case BulkWaitRead: return wait_for(own.bulk, op.amount, Agent::BulkReads, actor);
    case ProxyFence: return clocks_.proxy_fence(actor);
    case Init: {
      const u32 cell = cells_at(operands[0]);
      if (!memory_.is_shared_cell(cell) || operands[1] == 0 || operands[1] > kMostArrivals ||
          !mbarriers_.try_emplace(cell, clocks_, u32(operands[1])).second)
        refuse(Violation::Protocol, "an mbarrier is initialized twice, outside shared memory or with a wrong count");
      clocks_.access(cell, Use::Write, actor);
      return memory_.unset(cell, 1);
    }
    case Invalidate:
      mbarrier(operands[0], actor);
      mbarriers_.erase(cells_at(operands[0]));
      return clocks_.access(cells_at(operands[0]), Use::Write, actor);
    case Expect: return mbarrier(operands[0], actor).expect(actor, u32(operands[1]));
    case ArriveExpect: mbarrier(operands[0], actor).expect(actor, u32(operands[1])); [[fallthrough]];
    case ArriveAndWait:
    case Arrive: return arrive(mbarrier(operands[0], actor), actor, 1, is_remote(op, operands, actor));
    case ArriveMany: return arrive(mbarrier(operands[0], actor), actor, u32(operands[1]));
    case ArriveAfterCopies: {
      Gate& gate = mbarrier(operands[0], actor);
      clocks_.access(cells_at(operands[0]), {gate.next(), Use::Read, actor.block}, actor);
      Clock copies(clocks_.agent(Agent::Copies, actor) + 1);
      copies.back() = own.copies.issued;
      return gate.arrive(actor, 1, copies, false);
    }
    case WaitParity: own.awaited = mbarrier(operands[0], actor).phases_for(actor, u32(operands[1])); return;
    case NamedArrive:
    case NamedSync: return arrive(named_barrier(operands, actor), actor);
    case ClusterArrive:
    case ClusterWait:
      ++(op.sync == ClusterArrive ? own.cluster_arrivals : own.cluster_waits);
      if (own.cluster_arrivals - own.cluster_waits != (op.sync == ClusterArrive ? 1 : 0))
        refuse(Violation::Protocol, "a thread does not arrive and wait by turns at the cluster's barrier");
      return op.sync == ClusterArrive ? arrive(cluster_, actor) : void();
    case Post:
    case Add: return signal(op, operands, actor);
    case Await:
    case None: return;
  }
}

bool Signals::finish(const Operation& op, const Operands& operands, const Actor& actor) {
  const ThreadState& own = threads_[clocks_.number(actor)];
  switch (op.sync) {
    case Sync::ArriveAndWait:
    case Sync::WaitParity:
      if (!mbarrier(operands[0], actor).pass(actor, own.awaited, op.scope)) return false;
      // The wait reads the barrier until now.
      clocks_.access(cells_at(operands[0]), Use::Read, actor);
      return true;
    case Sync::NamedSync: return named_.at({actor.block, u32(operands[0])}).pass(actor, own.awaited, op.scope);
    case Sync::ClusterWait: return cluster_.pass(actor, own.cluster_waits, op.scope);
    case Sync::Await: return await(op, operands, actor);
    default: return true;
  }
}

void Signals::end() {
  if (!cluster_.idle() || !std::ranges::all_of(named_, [](const auto& entry) { return entry.second.idle(); }) ||
      std::ranges::any_of(mbarriers_, [&](const auto& entry) { return memory_.is_set(entry.first); }))
    refuse(Violation::Protocol, "a block ends while a barrier lacks arrivals, or after an mbarrier was overwritten");
  for (u32 block = first_block_; block < first_block_ + blocks_; ++block) {
    const Clock known = clocks_.of_block(block);
    bool over = true;
    for (u32 cell : memory_.shared_cells(block)) {
      for (const Clocks::Record& record : clocks_.records(cell)) over = over && clocks_.precedes(record, known);
    }
    for (Actor actor{.block = u16(block)}; actor.thread < u16(block_threads_); ++actor.thread)
      over =
          over && knows(known, {clocks_.agent(Agent::BulkWrites, actor), threads_[clocks_.number(actor)].bulk.issued});
    if (!over) refuse(Violation::Protocol, "a block ends while a copy or another block may still use its memory");
  }
  mbarriers_.clear();
}

}  // namespace warpsmith
