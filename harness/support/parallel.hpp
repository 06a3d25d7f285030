// Threads: a parallel loop, a stopwatch, and the turnstile that shares the cores out.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace warpsmith {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The cores that this process may use.
unsigned available_cores();

/// Calls `work` for 0 to count - 1 on up to `threads` threads. Rethrows the first exception once all have ended.
void parallel_for(size_t count, unsigned threads, const std::function<void(size_t)>& work);

/// Lets a fixed number of threads compute at a time. Urgent ones go first, up to their own limit.
class Cores {
 public:
  explicit Cores(unsigned count) : count_(count), free_(count), urgent_limit_(count) {}
  [[nodiscard]] unsigned count() const { return count_; }

  void limit_urgent(unsigned limit);

  class Lease {
   public:
    Lease(Cores& cores, bool urgent);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

   private:
    Cores& cores_;
    bool urgent_;
  };

 private:
  unsigned count_;
  unsigned free_;
  unsigned urgent_limit_;
  unsigned urgent_running_ = 0;
  unsigned urgent_waiting_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace warpsmith
