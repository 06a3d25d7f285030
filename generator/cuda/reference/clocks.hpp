// Decides whether accesses are ordered in a program that signals, waits or copies asynchronously. Each agent has a
// time, and each thread knows of every agent the time up to which its accesses are over.
#pragma once

#include "generator/cuda/reference/races.hpp"

namespace warpsmith {

/// By agent. Those past its end are at zero.
using Clock = std::vector<u32>;

void join(Clock& into, const Clock& other);

struct Event {
  u32 agent = 0;
  u32 time = 0;
};

inline bool knows(const Clock& clock, const Event& event) {
  return event.time <= (event.agent < clock.size() ? clock[event.agent] : 0);
}

/// The agents that act for a thread. The fenced ones stand for the first two as the asynchronous proxy sees them.
enum class Agent : u8 { Own, Copies, FencedOwn, FencedCopies, BulkReads, BulkWrites };

enum class Use : u8 { Read, Write, Atomic, Add, Post };

class Clocks {
 public:
  struct Record {
    Event event;
    Use use;
    u16 block;
    SyncScope scope = SyncScope::Device;
  };

  Clocks(u32 cells, u32 block_threads) : block_threads_(block_threads), records_(cells) {}

  /// For blocks that run at the same time. Nothing orders them with any others.
  void start(u32 first_block, u32 blocks);
  void forget(u32 first_cell);

  /// The thread's number among those that run.
  [[nodiscard]] u32 number(const Actor& actor) const {
    return ((actor.block - first_block_) * block_threads_) + actor.thread;
  }
  [[nodiscard]] u32 agent(Agent kind, const Actor& actor) const { return (u32(kind) * threads_) + number(actor); }
  u32 new_agent() { return agents_++; }
  Clock& of(const Actor& actor) { return clocks_[number(actor)]; }
  Event now(const Actor& actor) { return {number(actor), of(actor)[number(actor)]}; }

  /// Adds what the thread has done and knows. What it does next is later.
  void release(const Actor& actor, Clock& into);
  /// A barrier for so many threads from `first` on.
  void meet(const Actor& first, u32 count);
  void proxy_fence(const Actor& actor);
  /// What any thread of the block knows.
  [[nodiscard]] Clock of_block(u32 block) const;
  [[nodiscard]] bool has_started(u32 block, const Actor& seen_by);

  /// Records an access that `actor` makes or starts, and refuses it if it races.
  void access(u32 cell, const Record& record, const Actor& actor, bool async_proxy = false);
  void access(u32 cell, Use use, const Actor& actor) { access(cell, {now(actor), use, actor.block}, actor); }
  [[nodiscard]] bool precedes(const Record& record, const Clock& clock) const;
  [[nodiscard]] const std::vector<Record>& records(u32 cell) const { return records_[cell]; }

 private:
  u32 block_threads_;
  u32 first_block_ = 0;
  u32 threads_ = 0;
  u32 agents_ = 0;
  std::vector<Clock> clocks_;
  std::vector<std::vector<Record>> records_;  ///< By cell, since its last plain write.
};

}  // namespace warpsmith
