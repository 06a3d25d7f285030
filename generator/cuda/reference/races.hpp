// Decides whether accesses to a memory location are ordered. Only barriers order: a block's barrier orders all its
// threads, a __syncwarp of a whole warp orders that warp, and nothing orders two blocks.
#pragma once

#include "generator/cuda/program/operation.hpp"

namespace warpsmith {

/// Who accesses, and when. An epoch counts the barriers passed.
struct Actor {
  u16 block = 0;
  u16 thread = 0;
  u32 block_epoch = 0;
  u32 warp_epoch = 0;
};

/// Sums up accesses of one kind by the smallest group of threads that covers those not yet ordered.
class Accesses {
 public:
  /// Whether all of them happen before what `now` does.
  [[nodiscard]] bool precede(const Actor& now) const {
    if (spread_ == Spread::None || behind_barrier(now)) return true;
    if (!same_warp(now)) return false;
    return last_.warp_epoch < now.warp_epoch || (spread_ == Spread::Thread && last_.thread == now.thread);
  }

  [[nodiscard]] bool behind_barrier(const Actor& now) const {
    return same_block(now) && last_.block_epoch < now.block_epoch;
  }
  [[nodiscard]] bool same_block(const Actor& now) const { return spread_ != Spread::Grid && last_.block == now.block; }
  [[nodiscard]] bool empty() const { return spread_ == Spread::None; }

  void add(const Actor& now) {
    if (precede(now)) {
      spread_ = Spread::Thread;
    } else if (same_warp(now)) {
      spread_ = Spread::Warp;
    } else {
      spread_ = same_block(now) ? Spread::Block : Spread::Grid;
    }
    last_ = now;
  }

 private:
  enum class Spread : u8 { None, Thread, Warp, Block, Grid };

  [[nodiscard]] bool same_warp(const Actor& now) const {
    return spread_ <= Spread::Warp && last_.block == now.block && last_.thread / kWarpSize == now.thread / kWarpSize;
  }

  Actor last_;
  Spread spread_ = Spread::None;
};

/// The accesses to one location. Each method records one, and says whether it is free of races.
class History {
 public:
  bool read(const Actor& now) {
    reads_.add(now);
    return writes_.precede(now) && atomics_.precede(now);
  }

  bool write(const Actor& now) {
    const bool ordered = reads_.precede(now) && writes_.precede(now) && atomics_.precede(now);
    writes_.add(now);
    return ordered;
  }

  bool atomic(const Actor& now) {
    atomics_.add(now);
    return reads_.precede(now) && writes_.precede(now);
  }

  [[nodiscard]] const Accesses& atomics() const { return atomics_; }

 private:
  Accesses reads_;
  Accesses writes_;
  Accesses atomics_;
};

}  // namespace warpsmith
