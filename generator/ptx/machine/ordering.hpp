// Which events of a cluster's threads happen before which: by barriers, warp operations, mbarriers, and waits for
// asynchronous work.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith::ptx {

/// Asynchronous work that a thread commits in groups, and then waits for.
enum class Work : u8 { Copy, BulkRead, BulkWrite, Matrix };

/// Some asynchronous work, by its number. Zero stands for an ordinary access.
using Job = u32;

/// A vector clock over one global time. A thread is named by its index in the cluster, a barrier by its address.
class Ordering {
 public:
  struct Moment {
    u32 agent = 0;
    u32 time = 0;  ///< Zero: never.
  };

  void start_cluster(u32 blocks, u32 block_threads);
  [[nodiscard]] u32 now() const { return now_; }
  /// Gives a time that is later than all events so far.
  u32 tick() { return ++now_; }

  void block_meets(u32 rank);
  /// The `lanes` of the warp that starts with thread `first` have met.
  void warp_meets(u32 first, u32 lanes);

  /// What a thread has done before it arrives happens before what another does once it has waited for that phase.
  void arrive(u32 thread, const void* barrier);
  Moment end_phase(const void* barrier);
  void wait(u32 thread, const void* barrier);
  /// Whether a thread's event happens before some arrival so far.
  bool precedes_arrival(Moment moment, const void* barrier);

  /// These two throw Unsupported past four million jobs.
  Job start(u32 thread, Work work);
  /// A bulk copy that ends with the current phase of the mbarrier.
  Job start_counted(const void* barrier);
  void commit(u32 thread, Work work) { ++queues_[thread][static_cast<size_t>(work)].commits; }
  /// All but the latest `pending` groups have ended.
  void wait_for_groups(u32 thread, Work work, u32 pending);
  /// The thread's copies so far end with the current phase of the mbarrier.
  void count_copies(u32 thread, const void* barrier);

  void proxy_fence() { last_proxy_fence_ = tick(); }
  /// Whether the job cannot see an ordinary write at that time, since no `fence.proxy.async` has followed.
  [[nodiscard]] bool lacks_proxy_fence(Job job, u32 time) const {
    return jobs_[job].async_proxy && last_proxy_fence_ <= time;
  }

  /// Whether an event of this cluster happens before what `thread` does now.
  [[nodiscard]] bool precedes(u32 by, u32 time, Job job, u32 thread) const;
  [[nodiscard]] bool knows(u32 thread, Moment moment) const;
  /// Whether a bulk copy or a `wgmma` may still be using shared memory, since no thread has waited for it.
  [[nodiscard]] bool uses_shared_memory() const;

 private:
  /// By agent: the threads, and then the barriers. Events of the agent before that time are known.
  using Clock = std::vector<u32>;
  /// Many threads know the same, so they share it. Null: nothing.
  using SharedClock = std::shared_ptr<const Clock>;
  struct JobEnd {
    Moment waited{};
    Moment counted{};
    bool async_proxy = false;
    bool in_shared = false;
  };
  struct Queue {
    u32 commits = 0;
    std::deque<std::pair<Job, u32>> running;  ///< Each with the commits before its start.
  };
  struct Barrier {
    u32 agent = 0;
    Clock arrivals{};
    SharedClock ended{};
    SharedClock last_joined{};
    std::pair<SharedClock, SharedClock> last_wait{};  ///< What a waiter knew before, and after.
  };

  static SharedClock joined(const SharedClock& one, const SharedClock& other);
  Barrier& barrier_at(const void* address);
  Job add_job(JobEnd end);

  u32 now_ = 1;
  u32 block_threads_ = 1;
  u32 last_proxy_fence_ = 0;
  std::vector<u32> last_barrier_;           ///< By block.
  std::vector<std::array<u32, 32>> lanes_;  ///< By thread: up to when it knows each lane of its warp.
  std::vector<SharedClock> acquired_;       ///< By thread.
  std::unordered_map<const void*, Barrier> barriers_;
  std::unordered_map<u32, std::array<Queue, 4>> queues_;  ///< By thread and Work.
  std::vector<JobEnd> jobs_;
};

}  // namespace warpsmith::ptx
