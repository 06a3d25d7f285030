// Runs threads under watch. It stops at a race, an overrun or an endless loop, and gives each value its marks: the
// reasons why another build could rightly compute another one.
#pragma once

#include <map>
#include <span>
#include <string>

#include "harness/ptx/races.hpp"
#include "harness/ptx/thread.hpp"

namespace warpsmith::ptx {

class Scrutiny {
 public:
  /// `steps` is for all threads of all launches together.
  Scrutiny(const Module& module, Memory& memory, const ScrutinyOptions& options, u64 steps)
      : module_(module), memory_(memory), options_(options), budget_(steps) {}

  void name(u32 object, std::string name) { names_[object] = std::move(name); }
  /// One for each byte of the object.
  std::string& marks(u32 object);
  /// For a buffer that is poisoned. Its bytes are unset to a load, and stay as they are where nothing is stored.
  void leave_untouched(u32 object);
  /// The marks of such a buffer, once the launch has ended.
  std::string final_marks(u32 object);

  void start_launch() { races_ = {}; }
  void start_block(std::span<Thread> threads);
  /// As Thread::run. Throws Fault or Hang for what the kernel does wrong, and Unsupported when the steps are spent.
  void run(Thread& thread);
  /// The threads that have met have their results.
  void met(std::span<Thread> threads, u32 lanes, bool whole_block);
  void end_launch();
  /// The message with the place that the thread has got to.
  [[nodiscard]] std::string at_place(const Thread& thread, const std::string& message) const;

  /// Without the buffers.
  [[nodiscard]] const Marked& marked() const { return marked_; }

 private:
  void step(Thread& thread);
  void compute(Thread& thread, const Instruction& instruction, const Nature& nature);
  void access(Thread& thread, const Instruction& instruction, const Nature& nature);
  void share(Thread& thread, const Instruction& instruction, const Nature& nature, const Spot& spot, bool silent);
  [[nodiscard]] u64 nudged(u64 bits, u32 float_bytes, u64 ulps) const;
  void steer(const Thread& thread, Marks marks);
  Marks used(const Thread& thread, Marks marks);
  void check_bounds(const Spot& spot, u32 size, bool writes) const;
  void check_races(bool ended) const;
  [[nodiscard]] u32 place_of(const Thread& thread) const;
  [[nodiscard]] std::string name_of(u32 object) const;

  const Module& module_;
  Memory& memory_;
  ScrutinyOptions options_;
  u64 budget_;
  Races races_;
  Marked marked_;
  std::unordered_map<u32, std::string> marks_;
  std::map<u32, std::string> names_;
  const Thread* first_thread_ = nullptr;
  u64 changes_ = 0;  ///< Stores that have changed what other threads can see.
};

}  // namespace warpsmith::ptx
