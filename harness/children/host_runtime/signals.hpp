// Asynchronous copies, barriers with phases and flags for the host target. A copy takes effect at once, and a
// thread polls what it waits for.
#pragma once

#include <map>

#include "generator/cuda/program/operation.hpp"

namespace warpsmith::host {

struct SyncOperand {
  char* address = nullptr;
  u32 value = 0;
};

class Signals {
 public:
  /// For so many threads that run at the same time.
  explicit Signals(u32 threads = 0) : cluster_phases_(threads) {}

  /// Does what needs no waiting. Gives the phase that the thread then waits out.
  u32 begin(const Operation& op, std::span<const SyncOperand> operands, u32 block, u32 thread);
  bool is_over(const Operation& op, std::span<const SyncOperand> operands, u32 block, u32 phase);

 private:
  struct Counted {
    u32 arrived = 0;
    u32 phase = 0;
  };
  static u32 arrive(Counted& barrier, u32 count);

  std::map<std::pair<u32, u32>, Counted> named_;  ///< By block and number.
  Counted cluster_;
  std::vector<u32> cluster_phases_;
};

}  // namespace warpsmith::host
