// Random choices that are the same on every machine, which those of <random>'s distributions are not.
// C++ leaves open the order in which a call's arguments are evaluated: make at most one choice among them.
#pragma once

#include <initializer_list>
#include <iterator>
#include <span>

#include "generator/core/scalar.hpp"

namespace warpsmith {

class Random {
 public:
  explicit Random(u64 seed) : state_(seed) { state_ = next(); }

  /// SplitMix64.
  u64 next() {
    u64 z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  u32 below(size_t bound) { return static_cast<u32>((u128{next()} * bound) >> 64); }
  u32 between(u32 low, u32 high) { return low + below(high - low + 1); }
  bool percent(u32 chance) { return below(100) < chance; }

  template <class Range>
  auto& pick(Range& range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return pick(choices);
  }

  /// An index, in proportion to the weights. Their sum must not be zero.
  size_t weighted(std::span<const u32> weights) {
    u64 total = 0;
    for (u32 weight : weights) total += weight;
    auto left = static_cast<u64>((u128{next()} * total) >> 64);
    size_t i = 0;
    for (; left >= weights[i]; ++i) left -= weights[i];
    return i;
  }
  size_t weighted(std::initializer_list<u32> weights) { return weighted(std::span(weights)); }

 private:
  u64 state_;
};

}  // namespace warpsmith
