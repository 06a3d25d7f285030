#include "generator/ptx/machine/races.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {

void Races::start_cluster(u32 blocks, u32 block_threads) {
  ordering_.start_cluster(blocks, block_threads);
  released_.push_back(0);
  acquired_ = 0;
  cluster_started_ = ordering_.now();
}

void Races::release(bool fence) {
  released_.back() = ordering_.tick();
  fenced_ = fenced_ || fence;
}

bool Races::ordered(const Touch& earlier, const Touch& now) const {
  return earlier.cluster == now.cluster && ordering_.precedes(earlier.thread, earlier.time, earlier.job, now.thread);
}

bool Races::conflict(const Race& pair, Space space) {
  const Strength a = pair.earlier.strength;
  const Strength b = pair.later.strength;
  if (a > Strength::Volatile && b > Strength::Volatile) {
    const bool commute = a == b && a != Strength::Strong && a != Strength::CompareAndSwap;
    return !commute && pair.earlier.writes;
  }
  // A plain read may give the first guess for an atomic that then checks it.
  auto guesses = [&](const Touch& read, Strength atomic) {
    const bool extreme = atomic == Strength::Min || atomic == Strength::Max;
    return !read.writes && (atomic == Strength::CompareAndSwap || (extreme && space == Space::Global));
  };
  // No fence makes a thread wait for asynchronous work.
  const bool handed_over = (pair.earlier.job == 0 || pair.earlier.cluster != pair.later.cluster) &&
                           released_[pair.earlier.cluster] > pair.earlier.time && acquired_ > pair.earlier.time;
  if (!handed_over && !guesses(pair.earlier, b) && !guesses(pair.later, a)) {
    if ((a == Strength::Plain || b == Strength::Plain) && !race_) race_ = pair;
    if (a == b && !volatile_race_) volatile_race_ = pair;
  }
  order_matters_ = true;
  return true;
}

void Races::remember(History& history, const Touch& touch, bool silent) const {
  auto replaced = [&](const Touch& old) {
    const bool covered = (old.bytes & ~touch.bytes) == 0 && (touch.writes || !old.writes);
    return old.time == 0 || (covered && ((silent && old.writes) || ordered(old, touch)));
  };
  for (Touch& old : history) {
    if (replaced(old)) old = {};
  }
  // An empty place, or else the latest read: those that stay have more threads still to come after them.
  *std::ranges::min_element(history, {},
                            [](const Touch& old) { return std::tuple(old.time != 0, old.writes, ~old.time); }) = touch;
}

bool Races::access(const Spot& spot, u32 size, Touch touch, bool silent) {
  touch.time = ordering_.now();
  touch.cluster = static_cast<u32>(released_.size() - 1);
  touch.bytes = static_cast<u8>(((1U << std::min(size, 4U)) - 1) << spot.offset % 4);
  bool unordered = false;
  for (u64 word = spot.offset / 4; 4 * word < spot.offset + size; ++word) {
    std::vector<History>& page = pages_[u64{spot.instance()} << 32 | word / kPageWords];
    if (page.empty() && pages_.size() * kPageWords * 4 > kMaxWatchedBytes)
      throw Unsupported(fmt::format("a launch that touches over {} MiB", kMaxWatchedBytes >> 20));
    page.resize(kPageWords);
    History& history = page[word % kPageWords];
    for (Touch& old : history) {
      if (spot.space == Space::Shared && old.time < cluster_started_) old = {};
      if (old.time == 0 || silent || (old.bytes & touch.bytes) == 0 || !(old.writes || touch.writes)) continue;
      if (!ordered(old, touch)) {
        unordered = conflict({old, touch, spot.object}, spot.space) || unordered;
      } else if (!race_ && spot.space == Space::Shared && old.job == 0 && !touch.writes &&
                 ordering_.lacks_proxy_fence(touch.job, old.time)) {
        race_ = {old, touch, spot.object, true};
      }
    }
    remember(history, touch, silent);
  }
  return unordered;
}

std::optional<Races::Race> Races::found(bool ended) const {
  return race_ || !ended || fenced_ ? race_ : volatile_race_;
}

}  // namespace warpsmith::ptx
