#include "harness/ptx/races.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/ptx/lexer.hpp"

namespace warpsmith::ptx {

void Races::start_block(u32 threads) {
  released_.push_back(0);
  lanes_.assign(threads, {});
  acquired_ = 0;
  block_started_ = last_barrier_ = ++now_;
}

void Races::warp_meets(u32 first, u32 lanes) {
  std::array<u32, 32> joined{};
  ++now_;
  for (u32 rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    std::ranges::transform(joined, lanes_[first + lane], joined.begin(), [](u32 a, u32 b) { return std::max(a, b); });
    joined[lane] = now_;
  }
  for (u32 rest = lanes; rest != 0; rest &= rest - 1) lanes_[first + std::countr_zero(rest)] = joined;
}

void Races::release(bool fence) {
  released_.back() = ++now_;
  fenced_ = fenced_ || fence;
}

bool Races::ordered(const Touch& earlier, const Touch& now) const {
  if (earlier.block != now.block) return false;
  return earlier.thread == now.thread || earlier.time < last_barrier_ ||
         (earlier.thread / 32 == now.thread / 32 && earlier.time < lanes_[now.thread][earlier.thread % 32]);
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
  const bool handed_over = released_[pair.earlier.block] > pair.earlier.time && acquired_ > pair.earlier.time;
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
  touch.time = now_;
  touch.block = static_cast<u32>(released_.size() - 1);
  touch.bytes = static_cast<u8>(((1U << std::min(size, 4U)) - 1) << spot.offset % 4);
  bool unordered = false;
  for (u64 word = spot.offset / 4; 4 * word < spot.offset + size; ++word) {
    std::vector<History>& page = pages_[u64{spot.object} << 32 | word / kPageWords];
    if (page.empty() && pages_.size() * kPageWords * 4 > kMaxWatchedBytes)
      throw Unsupported(fmt::format("a launch that touches over {} MiB", kMaxWatchedBytes >> 20));
    page.resize(kPageWords);
    History& history = page[word % kPageWords];
    for (Touch& old : history) {
      if (spot.space == Space::Shared && old.time < block_started_) old = {};
      if (old.time != 0 && !silent && (old.bytes & touch.bytes) != 0 && (old.writes || touch.writes) &&
          !ordered(old, touch))
        unordered = conflict({old, touch, spot.object}, spot.space) || unordered;
    }
    remember(history, touch, silent);
  }
  return unordered;
}

std::optional<Races::Race> Races::found(bool ended) const {
  return race_ || !ended || fenced_ ? race_ : volatile_race_;
}

}  // namespace warpsmith::ptx
