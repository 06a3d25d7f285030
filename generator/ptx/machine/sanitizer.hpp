// Runs threads under watch. It stops at a race, an overrun or an endless loop, and gives each value its taint: the
// reasons why another build could rightly compute another one.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "generator/ptx/machine/observations.hpp"
#include "generator/ptx/machine/races.hpp"
#include "generator/ptx/machine/strict.hpp"
#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

class Sanitizer {
 public:
  /// `steps` is for all threads of all launches together.
  Sanitizer(const Image& image, Memory& memory, const SanitizerOptions& options, u64 steps)
      : image_(image), memory_(memory), options_(options), budget_(steps) {}

  void name(u32 object, std::string name) { names_[object] = std::move(name); }
  /// One for each byte of the object.
  Taints& taints(const Spot& spot);
  /// For an output that the user has not set. Its bytes are unset to a load, and stay as they are where nothing is
  /// stored.
  void leave_untouched(u32 object);
  /// The taints of an argument's buffer, once the launch has ended.
  Taints finish_buffer(u32 object);

  void start_launch();
  void start_cluster(std::span<Thread> threads, u32 blocks);
  /// As Thread::run. Throws Fault or Hang for what the kernel does wrong, and Unsupported when the steps are spent.
  void run(Thread& thread);
  /// Gives the threads that have met their results, by `release`. With no `lanes`, they are a whole block.
  void meet(std::span<Thread> threads, u32 lanes, const std::function<void(Thread&)>& release);
  void end_launch();
  /// In strict mode: of the run before this one, or empty.
  Contention contention;
  AccessWatcher watcher;
  Observations* observations = nullptr;
  /// Any lane may win an `elect`. In strict mode, a launch that has one is run with the first lane and with the last.
  bool has_elected = false;
  bool elects_last = false;
  /// An instruction with a list of operands is about to make this access.
  void will_access(const Spot& spot, u32 size, Access access, Job job);

  /// Without the buffers.
  [[nodiscard]] const RunTrace& trace() const { return trace_; }

 private:
  /// Wider than the error bounds of the math library, in the ranges that it gives them for.
  static constexpr u64 kBoundUlps = 16;

  /// An access that has been checked for its bounds.
  struct Reached {
    Spot spot;
    u32 size = 0;  ///< As far as it lies in the object.
    Access access = Access::Load;
    Job job = 0;
    std::array<char, 32> before{};
  };

  // In sanitizer.cpp: instructions that compute, branch or meet.
  static Taint& taint_of(Thread& thread, Slot slot) {
    return thread.slot_taint[thread.frames.back().first_slot + slot];
  }
  static Taint operand_taint(Thread& thread, const Instruction& instruction, u32 first = 0);
  static void taint_results(Thread& thread, const Instruction& instruction, Taint taint);
  void step(Thread& thread);
  void compute(Thread& thread, const Instruction& instruction, const Effect& effect);
  void run_listed(Thread& thread, const Instruction& instruction, const Effect& effect);
  void gather(Thread& thread, Taint offered, const std::function<void(Thread&)>& release);
  /// From -1 to 1: the way in which the current result is nudged.
  [[nodiscard]] int direction() const;
  [[nodiscard]] u64 nudged(u64 bits, Taint format, u64 ulps) const;
  void steer(const Thread& thread, Taint taint);
  Taint used(const Thread& thread, Taint taint);
  [[nodiscard]] u32 place_of(const Thread& thread) const;
  /// The message with the place that the thread has got to.
  [[nodiscard]] std::string at_place(const Thread& thread, const std::string& message) const;

  // In sanitizer_memory.cpp: accesses.
  Reached reach(const Spot& spot, u32 size, Access access, Job job);
  std::span<Taint> taints_of(Thread& thread, const Reached& reached);
  void access(Thread& thread, const Instruction& instruction, const Effect& effect);
  /// Follows the accesses that `will_access` was told of. A store gets `stored`, and the taint of the load before it.
  /// Returns the taint of all that was read.
  Taint follow_accesses(Thread& thread, const Effect& effect, Taint stored);
  Taint update(Thread& thread, const Reached& reached, const Effect& effect, Taint operands);
  /// In strict mode: the taint of what an access reads because of other threads. It also taints what they leave.
  Taint contend(Thread& thread, const Instruction& instruction, const Reached& reached, const Effect& effect);
  void share(Thread& thread, const Reached& reached, Strength strength);
  void check_races(bool ended) const;
  [[nodiscard]] std::string name_of(u32 object) const;

  const Image& image_;
  Memory& memory_;
  SanitizerOptions options_;
  u64 budget_;
  Races races_;
  RunTrace trace_;
  std::unordered_map<u32, Taints> taints_;  ///< By Spot::instance.
  std::map<u32, std::string> names_;
  std::map<u32, char> untouched_;  ///< What the bytes of each such buffer were.
  std::vector<Reached> reached_;
  u32 clusters_ = 0;  ///< That have started.
  u32 blocks_ = 1;
  u32 block_threads_ = 1;
  u64 changes_ = 0;     ///< Stores that have changed what other threads can see.
  u64 idle_turns_ = 0;  ///< In a row.
};

}  // namespace warpsmith::ptx
