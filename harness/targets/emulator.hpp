// The ptx target: the compiler's PTX, emulated on the CPU in a process of its own for each unit.
#pragma once

#include <map>
#include <mutex>

#include "harness/targets/target.hpp"

namespace warpsmith {

class EmulatorTarget : public Target {
 public:
  explicit EmulatorTarget(Sandbox& sandbox) : Target(kEmulatorTarget), sandbox_(sandbox) {}

  /// Safe to call from many threads.
  std::vector<Outcome> execute(const Execution& execution) override;
  [[nodiscard]] double cpu_seconds() const { return cpu_seconds_; }

 private:
  Sandbox& sandbox_;
  std::atomic<double> cpu_seconds_ = 0;
};

}  // namespace warpsmith
