// The ptx target: NVRTC's PTX, emulated on the CPU in a process of its own for each unit.
#pragma once

#include <map>
#include <mutex>

#include "harness/execute/target.hpp"

namespace warpsmith {

class PtxTarget : public Target {
 public:
  explicit PtxTarget(Sandbox& sandbox) : sandbox_(sandbox) {}

  /// The execution's `cubin` is the PTX. Safe to call from many threads.
  std::vector<Outcome> execute(const Execution& execution) override;
  [[nodiscard]] double cpu_seconds() const { return cpu_seconds_; }

 private:
  Sandbox& sandbox_;
  std::atomic<double> cpu_seconds_ = 0;
};

/// Most levels differ only in what ptxas does, and so have the same PTX. This emulates each text once. It is for
/// one list of cases under one trial, so that a second try is always a real one.
class EmulatedUnits {
 public:
  /// `part` says which of the cases are in the unit.
  std::vector<Outcome> outcomes(const std::vector<size_t>& part, const std::string& ptx,
                                const std::function<std::vector<Outcome>()>& emulate);

 private:
  struct Entry {
    std::mutex mutex;
    std::vector<Outcome> outcomes;
  };

  std::mutex mutex_;
  std::map<std::pair<std::vector<size_t>, std::string>, Entry> entries_;
};

}  // namespace warpsmith
