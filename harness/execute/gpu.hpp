// The gpu target: cubins run by long-lived executor processes.
#pragma once

#include <deque>

#include "harness/execute/greeting.hpp"
#include "harness/execute/target.hpp"

namespace warpsmith {

class GpuTarget : public Target {
 public:
  /// Takes each visible GPU that works and has the architecture of the first. Throws MachineError if there is none.
  explicit GpuTarget(Sandbox& sandbox);

  /// On the next GPU that is free. One that is lost is left out from then on; losing the last is a MachineError.
  std::vector<Outcome> execute(const Execution& execution) override;
  /// The first.
  [[nodiscard]] const Device& device() const { return cards_.front().device; }
  [[nodiscard]] size_t count() const { return cards_.size(); }
  /// The GPUs that were left out or lost since the last call, and why.
  std::vector<std::string> take_notes();

  /// Runs the unit under one of compute-sanitizer's tools, and returns its report; empty if it is clean.
  /// Throws MachineError if the tool cannot run.
  std::string sanitize(const Execution& execution, const fs::path& sanitizer, const std::string& check);

 private:
  struct Executor {
    std::mutex mutex;
    std::unique_ptr<Process> process;
  };

  struct Card {
    u32 ordinal = 0;
    Device device;
    std::array<Executor, 3> executors;
    std::atomic<unsigned> failures_in_a_row = 0;
    std::atomic<unsigned> users = 0;
    std::atomic<bool> lost = false;
  };

  std::unique_ptr<Process> start(Command command, u32 ordinal, Greeting& greeting);
  std::unique_ptr<Process> restart(const Card& card);
  Card& least_busy();
  std::vector<Outcome> execute_on(Card& card, const Execution& execution);

  Sandbox& sandbox_;
  std::deque<Card> cards_;
  std::mutex mutex_;
  size_t turn_ = 0;
  std::vector<std::string> notes_;
  std::string last_loss_;
};

}  // namespace warpsmith
