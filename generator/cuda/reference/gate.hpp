// A barrier with phases: an mbarrier, a named barrier or the cluster's. It refuses a use unless every order of the
// threads would count each arrival for the same phase, and end each wait at the same phase.
#pragma once

#include "generator/cuda/reference/clocks.hpp"

namespace warpsmith {

class Gate {
 public:
  Gate(Clocks& clocks, u32 count) : clocks_(&clocks), agent_(clocks.new_agent()), count_(count), pending_(count) {}

  /// The end of the current phase.
  [[nodiscard]] Event next() const { return {agent_, completed_ + 1}; }
  [[nodiscard]] bool idle() const { return pending_ == count_ && bytes_ == 0; }
  /// For a named barrier, whose every arrival says how many are awaited.
  void set_count(u32 count);

  /// `released`: what those who wait for the phase then know. `remote`: it comes from another block.
  void arrive(const Actor& actor, u32 count, const Clock& released, bool remote);
  void expect(const Actor& actor, u32 bytes);
  void deliver(const Actor& actor, u32 bytes, bool remote);

  /// How many phases must be over before a wait for this parity ends.
  [[nodiscard]] u32 phases_for(const Actor& actor, u32 parity) const;
  /// Ends the wait if so many phases are over.
  bool pass(const Actor& actor, u32 phases, SyncScope scope);

 private:
  void enter(const Actor& actor) const;
  void complete_if_due();

  Clocks* clocks_;
  u32 agent_;
  u32 count_;
  u32 pending_;
  i64 bytes_ = 0;
  u32 completed_ = 0;
  Clock gathered_;
  Clock released_;
  std::vector<Event> due_;  ///< What must come before the current phase's end in every order.
  bool remote_now_ = false;
  bool remote_before_ = false;
};

}  // namespace warpsmith
