// The state of one thread, and what instructions do to it besides computing: calls, returns and waits.
#pragma once

#include "generator/ptx/machine/image.hpp"
#include "generator/ptx/machine/protocols.hpp"

namespace warpsmith::ptx {

class Sanitizer;

inline constexpr u32 kLanes = 32;
/// A barrier or an atomic is slow on a GPU too. All threads go round a loop with one, so its hang must end sooner.
inline constexpr u64 kStepsOfATurn = 200;

/// The threads that have met at a warp operation or a barrier.
struct Meeting {
  std::span<const Thread> threads;  ///< All of the warp or the block.
  u32 lanes = 0;                    ///< In a warp: those that take part.
  u32 arrived = 0;                  ///< At a barrier: how many have come, and how many of them offer true.
  u32 votes = 0;
};

/// Gives one thread its result. Of the others it may read only `offer` and `words`, since they get theirs in turn.
using Gather = void (*)(Thread&, const Instruction&, const Meeting&);

/// A barrier that waits for a count of threads. They poll it.
struct CountedBarrier {
  u32 arrived = 0;
  u32 phase = 0;

  /// Gives the phase that this arrival belongs to.
  u32 arrive(const Thread& thread, u32 count);
  [[nodiscard]] bool has_ended(const Thread& thread, u32 own_phase) const;
};

/// How far a tensor map that the kernel has changed is on its way to the copies that use it.
enum class MapState : u8 { Written, Released, Acquired };

/// What the threads of the blocks that run together have in common.
struct Cluster {
  u32 blocks = 1;
  u32 block_threads = 0;
  CountedBarrier barrier{};
  std::vector<std::array<CountedBarrier, 16>> named{};   ///< By block.
  std::unordered_map<u32, CountedBarrier> warpgroups{};  ///< By their first thread.
  std::array<u32, kMaxClusterBlocks> spare_registers{};  ///< By block: what `setmaxnreg` has given back.
  std::unordered_map<u64, MapState> maps{};              ///< By address.
  Phases phases{};
};

struct Thread {
  enum class State : u8 { Ready, InWarpOperation, AtBarrier, AtAlignedBarrier, Done };

  struct Frame {
    const Code* code;
    const Instruction* resume;  ///< In the caller.
    const Call* call;
    size_t first_slot;
    u32 first_local;
    u32 callers_locals;
    bool in_library;
  };

  u64* slots = nullptr;  ///< Of the innermost frame.
  const Instruction* next = nullptr;
  u64 steps = 0;
  u64 turn_ends = 0;  ///< The count of steps at which the other threads get to run.
  bool carry = false;
  State state = State::Ready;
  u32 lane = 0;

  // While it waits.
  Gather gather = nullptr;
  u32 party = 0;  ///< The mask of lanes, or the barrier's number.
  u64 offer = 0;
  std::array<u32, 16> words{};  ///< Its part of a matrix.
  bool got_nothing = false;     ///< Its shuffle has read a lane that was not there.
  std::optional<u32> named_phase;
  u32 cluster_phase = 0;
  Underway underway;

  Cluster* cluster = nullptr;
  u32 rank = 0;   ///< Of its block in the cluster.
  u32 index = 0;  ///< In the cluster.
  u64 timer = 0;
  std::string* printed = nullptr;  ///< Null: what it prints is dropped.
  Image* image = nullptr;
  Memory* memory = nullptr;
  std::array<u32, kSpecialRegisters.size()> specials{};
  std::vector<Frame> frames;
  std::vector<u64> all_slots;
  std::vector<char> local;

  // Under the sanitizer: taint beside `all_slots` and `local`.
  Sanitizer* sanitizer = nullptr;
  Ordering* ordering = nullptr;
  u8 fill = kUnset;
  bool strict = false;
  Taint found = 0;    ///< What an instruction with a list adds to the taint of its results, from their values.
  int nudge = 0;      ///< The sign of the error that an inexact sum gets.
  bool idle = false;  ///< Its turn has ended with a wait that failed, or with a sleep.
  Rules::Carry carry_kind = Rules::Carry::None;  ///< In strict mode. None: the flag is not fixed.
  u64 uniform_path = 0;  ///< In strict mode, a hash of the ways that it has taken at uniform branches.
  Taint offer_taint = 0;
  Taints slot_taint;
  Taints local_taint;

  [[nodiscard]] u64 unset_register() const { return kUnsetRegister / kUnset * fill; }

  template <class T>
  [[nodiscard]] T get(Slot slot) const {
    if constexpr (std::is_same_v<T, bool>) {
      return (slots[slot] & 1) != 0;
    } else {
      return static_cast<T>(slots[slot]);
    }
  }

  /// A value is extended by its own type. So a register that is wider than the instruction gets what the ISA says.
  template <class T>
  void set(Slot slot, T value) {
    slots[slot] = static_cast<u64>(value);
  }

  [[nodiscard]] const Code& code() const { return *frames.back().code; }
  /// The operands of an instruction that has a list. Throws Unsupported if they are too few.
  [[nodiscard]] std::span<const Term> terms(const Instruction& instruction, size_t least) const;
  [[nodiscard]] u32 variant(const Instruction& instruction) const {
    return code().lists[instruction.immediate].variant;
  }
  /// For an instruction that has a list. The sanitizer is told of the access.
  char* reach(Space space, const Term& address, u32 size, Access access, Job job = 0) {
    return reach(space, get<u64>(address.slot) + address.offset, size, access, job);
  }
  char* reach(Space space, u64 address, u32 size, Access access, Job job = 0);
  [[nodiscard]] Job start(Work work) const { return ordering != nullptr ? ordering->start(index, work) : 0; }

  void jump(u64 to) { next = &code().instructions[to]; }
  void end_turn() { turn_ends = 0; }
  void yield() { idle = true, end_turn(); }
  void try_again(const Instruction& instruction) { next = &instruction, yield(); }

  /// Runs until it waits, ends its turn, or has taken `budget` steps in all.
  void run(u64 budget);
  /// `call` is null for the kernel.
  void enter(const Code& callee, const Call* call);
  void leave();
  void exit();
  void wait(State where, u32 with, u64 value, Gather then);
};

}  // namespace warpsmith::ptx
