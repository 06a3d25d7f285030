#include "generator/cuda/reference/blocks.hpp"

#include <algorithm>

#include "generator/cuda/reference/signals.hpp"

namespace warpsmith {
namespace {

bool waits_in(const Thread& thread, Effect effect) {
  const Instruction* at = thread.waiting();
  return at != nullptr && (at->step == Step::LastBlock ? Effect::Block : at->value->op->effect) == effect;
}

const Operation& operation_of(const Thread& thread) { return *thread.waiting()->value->op; }

std::vector<const Bits*> operands_of(std::span<const Thread> threads) {
  std::vector<const Bits*> operands;
  operands.reserve(threads.size());
  for (const Thread& thread : threads) operands.push_back(thread.operands().data());
  return operands;
}

class Blocks {
 public:
  Blocks(Machine& machine, u32 first) : machine_(machine), size_(machine.program.shape.block_threads()) {
    machine.memory.reset_shared();
    if (machine.memory.clocks() != nullptr) signals_.emplace(machine.memory, first, machine.blocks_at_once, size_);
    threads_.reserve(size_t{size_} * machine.blocks_at_once);
    for (u32 i = 0; i < size_ * machine.blocks_at_once; ++i)
      threads_.emplace_back(machine, first + (i / size_), i % size_);
  }

  void run() {
    while (true) {
      for (Thread& thread : threads_) thread.run();
      if (std::ranges::all_of(threads_, &Thread::done)) break;
      bool progress = false;
      for (size_t first = 0; first < threads_.size(); first += size_) {
        const auto block = std::span(threads_).subspan(first, size_);
        progress = meet_groups(block) || meet_block(block) || progress;
      }
      if (!progress) refuse_standstill();
    }
    if (signals_) signals_->end();
  }

 private:
  [[noreturn]] void refuse_standstill() const {
    auto any_in = [&](Effect effect) {
      return std::ranges::any_of(threads_, [&](const Thread& t) { return waits_in(t, effect); });
    };
    if (std::ranges::any_of(threads_, [](const Thread& t) {
          return (waits_in(t, Effect::Warp) || waits_in(t, Effect::Sync)) && operation_of(t).aligned != 0 &&
                 !t.has_begun;
        }))
      refuse(Violation::WarpMask, "not all threads of a warp or warpgroup reach an aligned instruction together");
    if (any_in(Effect::Warp)) refuse(Violation::WarpMask, "a warp mask names a lane that never arrives");
    if (any_in(Effect::Sync)) refuse(Violation::Protocol, "a wait for a barrier or a flag may never end");
    refuse(Violation::DivergentBarrier, "not all threads of a block reach the same barrier");
  }

  /// Completes the warp operation that `lane` waits in, if all lanes of its mask have arrived.
  bool meet_warp(std::span<Thread> warp, u32 lane) {
    const Thread& leader = warp[lane];
    const Operation& op = operation_of(leader);
    const u32 mask = mask_of(op, leader.operands());
    const auto present = static_cast<u32>(low_bits(~Bits{0}, static_cast<u32>(warp.size())));
    if ((mask >> lane & 1) == 0 || (mask & ~present) != 0) {
      refuse(Violation::WarpMask, "a warp mask leaves out its own lane, or names one that does not exist");
    }
    for (u32 other = 0; other < warp.size(); ++other) {
      if ((mask >> other & 1) != 0 && !(warp[other].meets(leader) && mask_of(op, warp[other].operands()) == mask))
        return false;
    }
    const bool orders = op.feature == Feature::SyncWarp && mask == present;
    if (orders && signals_) machine_.memory.clocks()->meet(warp[0].actor(), static_cast<u32>(warp.size()));
    const std::vector<const Bits*> operands = operands_of(warp);
    Operands arrays{};
    for (u32 other = 0; other < warp.size(); ++other) {
      if ((mask >> other & 1) == 0) continue;
      const std::optional<Bits> result = op.gather({operands, mask, &arrays, machine_.highest_leads}, other);
      if (!result) refuse(Violation::WarpMask, op.name + " reads a lane outside its mask, or has a bad width");
      if (orders) ++warp[other].actor().warp_epoch;
      warp[other].resume(*result, arrays);
    }
    return true;
  }

  /// Starts the aligned instruction that the thread `first` waits in, if all that must run it with it are there.
  bool meet_aligned(std::span<Thread> block, size_t first) {
    const Thread& leader = block[first];
    const Operation& op = operation_of(leader);
    if (first % op.aligned != 0 || first + op.aligned > block.size()) return false;
    const auto group = block.subspan(first, op.aligned);
    if (!std::ranges::all_of(group, [&](const Thread& t) { return t.meets(leader) && !t.has_begun; })) return false;
    for (const Thread& thread : group) {
      bool uniform = true;
      for (size_t i = 0, slot = 0; i < op.passing.size(); slot += op.passing[i++].slots) {
        if (op.passing[i].spread) uniform = uniform && thread.cell_of(slot) == leader.cell_of(slot);
        if (op.effect == Effect::Sync) uniform = uniform && thread.operands()[slot] == leader.operands()[slot];
      }
      if (!uniform) refuse(Violation::WarpMask, op.name + " needs the same operand in all its threads");
    }
    for (size_t i = 0; i < group.size(); ++i) {
      if (op.effect == Effect::Sync) begin(group[i]);
      if (op.effect == Effect::Warp && i % kWarpSize == 0) meet_warp(group.subspan(i, kWarpSize), 0);
    }
    return true;
  }

  void begin(Thread& thread) {
    signals_->begin(operation_of(thread), thread.operands(), thread.actor());
    thread.has_begun = true;
  }

  bool meet_groups(std::span<Thread> block) {
    bool progress = false;
    for (size_t i = 0; i < block.size(); ++i) {
      Thread& thread = block[i];
      if (!waits_in(thread, Effect::Warp) && !waits_in(thread, Effect::Sync)) continue;
      const Operation& op = operation_of(thread);
      if (op.aligned != 0 && !thread.has_begun) {
        progress = meet_aligned(block, i) || progress;
      } else if (op.effect == Effect::Warp) {
        const size_t first = i / kWarpSize * kWarpSize;
        progress = meet_warp(block.subspan(first, std::min<size_t>(kWarpSize, block.size() - first)), u32(i - first)) ||
                   progress;
      } else if (!thread.has_begun) {
        begin(thread);
        progress = true;
      }
      if (thread.has_begun && signals_->finish(op, thread.operands(), thread.actor())) {
        thread.resume(0, thread.operands());
        progress = true;
      }
    }
    return progress;
  }

  void meet_last_block(std::span<Thread> block) {
    Memory& memory = machine_.memory;
    const u32 counter = memory.global(block[0].waiting()->place->id, 0);
    const Operation& add = *find_operation("atomic_add", std::array{Scalar::U32, Scalar::U32});
    if (signals_) signals_->end();
    if (memory.atomic(add, {counter, 1}, false, block[0].actor()) + 1 != machine_.program.shape.grid) {
      for (Thread& thread : block) thread.finish();
      return;
    }
    memory.forget_history();
    memory.reset_shared();
    for (Thread& thread : block) thread.enter_last_block();
  }

  bool meet_block(std::span<Thread> block) {
    if (!waits_in(block[0], Effect::Block) ||
        !std::ranges::all_of(block, [&](const Thread& t) { return t.meets(block[0]); }))
      return false;
    if (block[0].waiting()->step == Step::LastBlock) {
      meet_last_block(block);
      return true;
    }
    if (signals_) machine_.memory.clocks()->meet(block[0].actor(), size_);
    const Operation& op = operation_of(block[0]);
    const std::vector<const Bits*> operands = operands_of(block);
    // A vote has one result for all. A resumed thread may change its operands, so the results come first.
    std::vector<Bits> results(op.feature == Feature::Algorithm ? block.size() : 1);
    for (u32 i = 0; i < results.size(); ++i) results[i] = op.gather({operands, 0}, i).value_or(0);
    for (size_t i = 0; i < block.size(); ++i) {
      ++block[i].actor().block_epoch;
      block[i].resume(results[i % results.size()], block[i].operands());
    }
    return true;
  }

  Machine& machine_;
  u32 size_;
  std::optional<Signals> signals_;
  std::vector<Thread> threads_;
};

}  // namespace

void run_blocks(Machine& machine) {
  for (u32 block = 0; block < machine.program.shape.grid; block += machine.blocks_at_once) Blocks(machine, block).run();
}

}  // namespace warpsmith
