// The gpu target: cubins run by long-lived executor processes.
#pragma once

#include <deque>

#include "harness/sandbox/handshake.hpp"
#include "harness/targets/target.hpp"

namespace warpsmith {

class GpuTarget : public Target {
 public:
  /// Takes each visible GPU that works and has the architecture of the first. Throws MachineError if there is none.
  explicit GpuTarget(Sandbox& sandbox);

  /// On the next GPU that is free. One that is lost is left out from then on; losing the last is a MachineError.
  std::vector<Outcome> execute(const Execution& execution) override;
  [[nodiscard]] std::vector<Device> devices() const override;
  /// The GPUs that were left out or lost, and why.
  std::vector<std::string> take_notes() override;
  std::string sanitize(const Execution& execution, const fs::path& sanitizer, const std::string& check) override;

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

  std::unique_ptr<Process> start(Command command, u32 ordinal, Handshake& handshake);
  std::unique_ptr<Process> restart(const Card& card);
  Card& least_busy();
  std::vector<Outcome> execute_on(Card& card, const Execution& execution);
  Outcome run_program(Card& card, const Execution& execution);
  std::vector<Outcome> run_watched(const Command& command, Execution execution);

  Sandbox& sandbox_;
  std::deque<Card> cards_;
  std::mutex mutex_;
  size_t turn_ = 0;
  std::vector<std::string> notes_;
  std::string last_loss_;
};

}  // namespace warpsmith
