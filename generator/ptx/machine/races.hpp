// Finds data races in one launch. It reports a pair of accesses only if nothing can have ordered them, and so misses
// some races, such as those around a fence that is in the wrong place.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "generator/ptx/machine/effect.hpp"
#include "generator/ptx/machine/memory.hpp"
#include "generator/ptx/machine/ordering.hpp"

namespace warpsmith::ptx {

/// Of the memory whose accesses are followed in one launch.
inline constexpr size_t kMaxWatchedBytes = size_t{64} << 20;

class Races {
 public:
  struct Touch {
    u32 time = 0;  ///< Zero: none.
    u32 cluster = 0;
    Job job = 0;
    u32 place = 0;   ///< The caller's name for where it is in the source.
    u16 thread = 0;  ///< In the cluster.
    u8 bytes = 0;    ///< A bit for each of its word's.
    Strength strength : 7 = Strength::Plain;
    bool writes : 1 = false;
  };
  struct Race {
    Touch earlier;
    Touch later;
    u32 object;
    bool lacks_proxy_fence = false;  ///< They are ordered, but in different proxies.
  };

  void start_cluster(u32 blocks, u32 block_threads);
  Ordering& ordering() { return ordering_; }
  /// Fences and strong accesses hand data over too, in ways that are not followed in detail.
  void release(bool fence);
  void acquire() { acquired_ = ordering_.tick(); }

  /// `touch` needs no time, cluster or bytes. A `silent` store leaves memory as it was, and so harms nobody.
  /// Returns whether the order of the threads decides what it reads or leaves. Throws Unsupported.
  bool access(const Spot& spot, u32 size, Touch touch, bool silent);

  /// The first race so far. One between volatile accesses counts once the launch has `ended` without a fence.
  [[nodiscard]] std::optional<Race> found(bool ended) const;
  /// Whether threads have passed values in a way that is no race, but has more than one result.
  [[nodiscard]] bool order_matters() const { return order_matters_; }

 private:
  static constexpr u32 kPageWords = 256;
  using History = std::array<Touch, 4>;

  [[nodiscard]] bool ordered(const Touch& earlier, const Touch& now) const;
  bool conflict(const Race& pair, Space space);
  void remember(History& history, const Touch& touch, bool silent) const;

  Ordering ordering_;
  u32 cluster_started_ = 0;
  u32 acquired_ = 0;
  std::vector<u32> released_;  ///< By cluster.
  std::unordered_map<u64, std::vector<History>> pages_;
  std::optional<Race> race_;
  std::optional<Race> volatile_race_;
  bool fenced_ = false;
  bool order_matters_ = false;
};

}  // namespace warpsmith::ptx
