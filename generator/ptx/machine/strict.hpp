// The strict mode of the sanitizer, which makes the emulator the reference of generated PTX.
#pragma once

#include <map>
#include <utility>

#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

/// Each function throws Fault for what a well-defined program must not do.
namespace strict {

/// Without the formats, which alone say nothing.
constexpr Taint significant(Taint taint) { return without(taint, kTaintsFormat); }
/// What is left of a taint once its value has been taken apart or mixed with others.
constexpr Taint blurred(Taint taint) { return significant(taint) != 0 ? kTaintUnspecified : 0; }

/// Runs an instruction that only changes registers, unless its guard is false, and taints its results.
/// With `at_bound`, an approximate result is off by its error bound.
void compute(Thread& thread, const Instruction& instruction, const Effect& effect, bool at_bound);
/// Before any other instruction, also if its guard is false.
void check(Thread& thread, const Instruction& instruction, const Effect& effect);
/// An access to local memory must lie in one variable.
void check_local(const Thread& thread, u64 offset, u32 size);
/// Those of `lanes`, or a whole block, must all be there, at one instruction.
void check_meeting(std::span<const Thread> threads, u32 lanes);
/// After all threads have ended.
void check_uniform(std::span<const Thread> threads);
/// Whether the value holds a NaN of the instruction's result format.
bool is_nan(u64 value, const Effect& effect);

}  // namespace strict

/// Which words of memory several threads update or poll. What they read there depends on their order. That is only
/// known at the end of a launch, so a launch with such words is run twice.
class Contention {
 public:
  struct Verdict {
    bool shared = false;
    bool mixed = false;  ///< Not all accesses are by one kind of instruction.
  };

  Verdict add(u64 word, u64 thread, Handler kind);
  /// Whether a word has become shared or mixed since the last call.
  bool has_grown() { return std::exchange(grown_, false); }

 private:
  struct Word {
    u64 thread;
    Handler kind;
    Verdict verdict{};
  };
  std::map<u64, Word> words_;
  bool grown_ = false;
};

}  // namespace warpsmith::ptx
