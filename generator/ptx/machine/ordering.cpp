#include "generator/ptx/machine/ordering.hpp"

#include <algorithm>
#include <bit>

#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxJobs = size_t{4} << 20;

void raise(std::span<u32> clock, std::span<const u32> to) {
  std::ranges::transform(clock, to, clock.begin(), [](u32 a, u32 b) { return std::max(a, b); });
}

void join_into(std::vector<u32>& clock, std::span<const u32> other) {
  clock.resize(std::max(clock.size(), other.size()));
  raise(clock, other);
}

}  // namespace

void Ordering::start_cluster(u32 blocks, u32 block_threads) {
  block_threads_ = block_threads;
  last_barrier_.assign(blocks, tick());
  lanes_.assign(size_t{blocks} * block_threads, {});
  acquired_.assign(lanes_.size(), nullptr);
  barriers_.clear();
  queues_.clear();
  jobs_.assign(1, {});
}

Ordering::SharedClock Ordering::joined(const SharedClock& one, const SharedClock& other) {
  if (!one || !other || one == other) return one ? one : other;
  Clock both = *one;
  join_into(both, *other);
  if (both == *one || both == *other) return both == *one ? one : other;
  return std::make_shared<const Clock>(std::move(both));
}

void Ordering::block_meets(u32 rank) {
  last_barrier_[rank] = tick();
  const auto block = std::span(acquired_).subspan(size_t{rank} * block_threads_, block_threads_);
  SharedClock all;
  for (size_t i = 0; i < block.size(); ++i) {
    if (i == 0 || block[i] != block[i - 1]) all = joined(all, block[i]);
  }
  std::ranges::fill(block, all);
}

void Ordering::warp_meets(u32 first, u32 lanes) {
  std::array<u32, 32> times{};
  SharedClock all;
  tick();
  for (u32 rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    raise(times, lanes_[first + lane]);
    times[lane] = now_;
    all = joined(all, acquired_[first + lane]);
  }
  for (u32 rest = lanes; rest != 0; rest &= rest - 1) {
    lanes_[first + std::countr_zero(rest)] = times;
    acquired_[first + std::countr_zero(rest)] = all;
  }
}

Ordering::Barrier& Ordering::barrier_at(const void* address) {
  const auto agent = static_cast<u32>(lanes_.size() + barriers_.size());
  const auto [entry, is_new] = barriers_.try_emplace(address, Barrier{agent});
  if (is_new) entry->second.arrivals.resize(agent + 1);
  return entry->second;
}

void Ordering::arrive(u32 thread, const void* barrier) {
  Barrier& at = barrier_at(barrier);
  if (acquired_[thread] && acquired_[thread] != at.last_joined) join_into(at.arrivals, *acquired_[thread]);
  at.last_joined = acquired_[thread];
  const u32 own = thread % block_threads_;
  const auto block = std::span(at.arrivals).subspan(thread - own, block_threads_);
  for (u32& time : block) time = std::max(time, last_barrier_[thread / block_threads_]);
  raise(block.subspan(own - (own % 32)), lanes_[thread]);
  block[own] = tick();
}

Ordering::Moment Ordering::end_phase(const void* barrier) {
  Barrier& at = barrier_at(barrier);
  const Moment end{at.agent, now_};
  at.arrivals[at.agent] = tick();
  at.ended = std::make_shared<const Clock>(at.arrivals);
  at.last_wait = {nullptr, at.ended};
  return end;
}

bool Ordering::precedes_arrival(Moment moment, const void* barrier) {
  return moment.time < barrier_at(barrier).arrivals[moment.agent];
}

void Ordering::wait(u32 thread, const void* barrier) {
  Barrier& at = barrier_at(barrier);
  if (acquired_[thread] != at.last_wait.first) at.last_wait = {acquired_[thread], joined(acquired_[thread], at.ended)};
  acquired_[thread] = at.last_wait.second;
}

Job Ordering::add_job(JobEnd end) {
  if (jobs_.size() == kMaxJobs) throw Unsupported("over four million asynchronous operations in a block");
  jobs_.push_back(end);
  return static_cast<Job>(jobs_.size() - 1);
}

Job Ordering::start(u32 thread, Work work) {
  Queue& queue = queues_[thread][static_cast<size_t>(work)];
  const bool goes_with_last = !queue.running.empty() && queue.running.back().second == queue.commits &&
                              jobs_[queue.running.back().first].counted.time == 0;
  if (!goes_with_last)
    queue.running.emplace_back(
        add_job({.async_proxy = work != Work::Copy, .in_shared = work == Work::BulkRead || work == Work::Matrix}),
        queue.commits);
  return queue.running.back().first;
}

Job Ordering::start_counted(const void* barrier) {
  return add_job({.counted = {barrier_at(barrier).agent, now_}, .async_proxy = true, .in_shared = true});
}

void Ordering::wait_for_groups(u32 thread, Work work, u32 pending) {
  Queue& queue = queues_[thread][static_cast<size_t>(work)];
  for (; !queue.running.empty() && u64{queue.running.front().second} + pending < queue.commits;
       queue.running.pop_front())
    jobs_[queue.running.front().first].waited = {thread, now_};
}

void Ordering::count_copies(u32 thread, const void* barrier) {
  auto& running = queues_[thread][static_cast<size_t>(Work::Copy)].running;
  for (auto last = running.rbegin(); last != running.rend() && jobs_[last->first].counted.time == 0; ++last)
    jobs_[last->first].counted = {barrier_at(barrier).agent, now_};
}

bool Ordering::knows(u32 thread, Moment moment) const {
  const auto [agent, time] = moment;
  if (time == 0 || agent == thread) return time != 0;
  if (const SharedClock& clock = acquired_[thread]; clock && agent < clock->size() && time < (*clock)[agent])
    return true;
  const u32 rank = thread / block_threads_;
  if (agent / block_threads_ != rank) return false;
  const u32 other = agent % block_threads_;
  return time < last_barrier_[rank] ||
         (other / 32 == thread % block_threads_ / 32 && time < lanes_[thread][other % 32]);
}

bool Ordering::uses_shared_memory() const {
  return std::ranges::any_of(jobs_, [&](const JobEnd& job) {
    bool ended = !job.in_shared || job.waited.time != 0;
    for (u32 thread = 0; !ended && thread < lanes_.size(); ++thread) ended = knows(thread, job.counted);
    return !ended;
  });
}

bool Ordering::precedes(u32 by, u32 time, Job job, u32 thread) const {
  return job == 0 ? knows(thread, {by, time}) : knows(thread, jobs_[job].waited) || knows(thread, jobs_[job].counted);
}

}  // namespace warpsmith::ptx
