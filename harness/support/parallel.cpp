#include "harness/support/parallel.hpp"

#include <sched.h>

#include <thread>
#include <vector>

namespace warpsmith {

unsigned available_cores() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
  return std::max(std::thread::hardware_concurrency(), 1U);
}

void parallel_for(size_t count, unsigned threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag first_failure;
  auto drain = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < std::min<size_t>(threads, count); ++i) helpers.emplace_back(drain);
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

void Cores::limit_urgent(unsigned limit) {
  const std::scoped_lock lock(mutex_);
  urgent_limit_ = limit;
  freed_.notify_all();
}

Cores::Lease::Lease(Cores& cores, bool urgent) : cores_(cores), urgent_(urgent) {
  std::unique_lock lock(cores.mutex_);
  cores.urgent_waiting_ += urgent ? 1 : 0;
  cores.freed_.wait(lock, [&] {
    const unsigned room = cores.urgent_limit_ - std::min(cores.urgent_running_, cores.urgent_limit_);
    return urgent ? cores.free_ > 0 && room > 0 : cores.free_ > std::min(cores.urgent_waiting_, room);
  });
  cores.urgent_waiting_ -= urgent ? 1 : 0;
  cores.urgent_running_ += urgent ? 1 : 0;
  --cores.free_;
}

Cores::Lease::~Lease() {
  const std::scoped_lock lock(cores_.mutex_);
  cores_.urgent_running_ -= urgent_ ? 1 : 0;
  ++cores_.free_;
  cores_.freed_.notify_all();
}

}  // namespace warpsmith
