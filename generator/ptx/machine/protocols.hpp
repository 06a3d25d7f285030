// The rules of asynchronous work that a search for races in memory does not cover. Each function throws Fault, or
// Race, for what breaks one.
#pragma once

#include <span>
#include <unordered_map>

#include "generator/ptx/machine/code.hpp"
#include "generator/ptx/machine/ordering.hpp"

namespace warpsmith::ptx {

/// What one thread has under way.
struct Underway {
  struct Register {
    u32 touched = 0;  ///< The count of `wgmma.fence` at its last ordinary access.
    u32 group = 0;    ///< Of the last `wgmma` that has used it, counted from one.
    u32 shape = 0;    ///< Of that `wgmma`, if the register is one of its sums.
  };

  std::vector<Register> registers{};  ///< By slot. Empty before the first `wgmma.fence`, and without the sanitizer.
  u32 fences = 0;
  u32 commits = 0;
  u32 last_group = 0;  ///< The last that has a `wgmma`.
  u32 ended_groups = 0;
  u64 warpgroup_path = 0;  ///< A hash of the instructions that its whole warpgroup must run alike.
  bool has_set_registers = false;
  bool has_met = false;         ///< It is in the second half of an instruction that starts with a meeting.
  bool reaches_others = false;  ///< It has accessed another block since its last arrival at the cluster's barrier.
  bool owes_cluster_wait = false;
};

/// In strict mode: each arrival at an mbarrier, and each wait, must find the same phase in every order of the threads.
class Phases {
 public:
  void set_up(const void* barrier) { barriers_.erase(barrier); }
  /// `by_copy`: it happens at some later time.
  void arrive(const Thread& thread, const void* barrier, bool by_copy);
  void end(const Thread& thread, const void* barrier, Ordering::Moment moment);
  /// Before a wait that has succeeded, or one that is not repeated until it does.
  void wait(const Thread& thread, const void* barrier, bool spins);

 private:
  struct Barrier {
    u32 first_user;
    bool timed = false;  ///< Several threads or a copy use it.
    bool polled = false;
    std::array<Ordering::Moment, 2> ends{};  ///< Of the last phase, and of the one before it.
    std::vector<Ordering::Moment> waits{};   ///< Since the last end.
  };

  Barrier& use(const Thread& thread, const void* barrier, bool by_copy, bool polls);

  std::unordered_map<const void*, Barrier> barriers_;
};

/// Before an instruction runs in a thread that has had a `wgmma.fence`.
void watch_registers(Thread& thread, const Instruction& instruction, const Effect& effect);
/// A `wgmma` of this shape starts to use the registers.
void hold_registers(Thread& thread, std::span<const Term> sums, std::span<const Term> factors, u32 shape);
/// In strict mode, after all threads of a cluster have ended.
void check_endings(std::span<const Thread> threads);

}  // namespace warpsmith::ptx
