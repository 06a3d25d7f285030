// Runs the operations that copy asynchronously, signal or wait. A copy takes effect at once, but as the access of an
// agent that only a wait makes known. So whatever could tell the difference is a race.
#pragma once

#include <map>

#include "generator/cuda/reference/gate.hpp"
#include "generator/cuda/reference/memory.hpp"

namespace warpsmith {

/// For blocks that run at the same time. Operands hold a Pointer for each address.
class Signals {
 public:
  Signals(Memory& memory, u32 first_block, u32 blocks, u32 block_threads);

  /// Does what needs no waiting.
  void begin(const Operation& op, const Operands& operands, const Actor& actor);
  /// Whether the operation that the thread has begun is over.
  bool finish(const Operation& op, const Operands& operands, const Actor& actor);
  /// Refuses blocks that end with something under way.
  void end();

 private:
  struct Groups {
    u32 issued = 0;
    std::vector<u32> closed;  ///< The count of copies at each commit.
  };
  struct ThreadState {
    Groups copies;
    Groups bulk;
    u32 awaited = 0;  ///< The phases that the current wait needs.
    u32 cluster_arrivals = 0;
    u32 cluster_waits = 0;
  };

  void copy(const Operation& op, const Operands& operands, const Actor& actor);
  void bulk_copy(const Operation& op, const Operands& operands, const Actor& actor);
  void wait_for(const Groups& groups, u32 pending, Agent kind, const Actor& actor);
  Gate& mbarrier(Bits pointer, const Actor& actor);
  Gate& named_barrier(const Operands& operands, const Actor& actor);
  void arrive(Gate& gate, const Actor& actor, u32 count = 1, bool remote = false);
  void check_scope(const Operation& op, u32 cell, const Actor& actor) const;
  void signal(const Operation& op, const Operands& operands, const Actor& actor);
  bool await(const Operation& op, const Operands& operands, const Actor& actor);

  Memory& memory_;
  Clocks& clocks_;
  u32 first_block_;
  u32 blocks_;
  u32 block_threads_;
  std::vector<ThreadState> threads_;
  std::map<u32, Gate> mbarriers_;              ///< By cell.
  std::map<std::pair<u32, u32>, Gate> named_;  ///< By block and number.
  Gate cluster_;
  std::map<u32, Clock> flags_;  ///< By cell: what has been released through it.
};

}  // namespace warpsmith
