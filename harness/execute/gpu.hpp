// The gpu target: cubins run by long-lived executor processes.
#pragma once

#include "harness/execute/target.hpp"

namespace warpsmith {

class GpuTarget : public Target {
 public:
  /// Throws MachineError if there is no GPU that works.
  explicit GpuTarget(Sandbox& sandbox);

  std::vector<Outcome> execute(const Execution& execution) override;
  [[nodiscard]] const Device& device() const { return device_; }

  /// Runs the unit under one of compute-sanitizer's tools, and returns its report; empty if it is clean.
  /// Throws MachineError if the tool cannot run.
  std::string sanitize(const Execution& execution, const fs::path& sanitizer, const std::string& check);

 private:
  struct Executor {
    std::mutex mutex;
    std::unique_ptr<Process> process;
  };

  std::unique_ptr<Process> start(const Command& command, Device* device = nullptr);
  std::unique_ptr<Process> restart();

  Sandbox& sandbox_;
  Device device_;
  std::array<Executor, 3> executors_;
  std::atomic<unsigned> failures_in_a_row_ = 0;
};

}  // namespace warpsmith
