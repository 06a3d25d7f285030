// Shares the cores out, and adds up who used them.
#pragma once

#include <atomic>

#include "harness/support/parallel.hpp"
#include "harness/targets/target.hpp"

namespace warpsmith {

/// The time that one kind of work has taken, in core-seconds.
using Meter = std::atomic<double>;

/// Charges the time for which it lives. The meter may be null.
class Timed {
 public:
  explicit Timed(Meter* meter) : meter_(meter) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    if (meter_ != nullptr) *meter_ += clock_.seconds();
  }

 private:
  Meter* meter_;
  Stopwatch clock_;
};

/// Waits for a core, holds it, and charges the time. Triage goes before a campaign's tests.
class MeteredCore {
 public:
  MeteredCore(Cores& cores, Queue queue, Meter* meter) : lease_(cores, queue != Queue::Campaign), timed_(meter) {}

 private:
  Cores::Lease lease_;
  Timed timed_;
};

}  // namespace warpsmith
