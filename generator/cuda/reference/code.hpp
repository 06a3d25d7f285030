// A function's statements as a flat list with jumps, so that a thread can stop at a barrier and go on later.
#pragma once

#include "generator/cuda/reference/memory.hpp"

namespace warpsmith {

enum class Step : u8 {
  Assign,  ///< *place = *value
  Effect,  ///< A call, atomic or collective in *value, with its result to *place if there is one.
  Jump,
  JumpUnless,  ///< To `target` unless *value.
  JumpIfCase,  ///< To `target` if *value equals `number`.
  EnterLoop,   ///< Sets the trip counter `target` to `number`.
  NextTrip,    ///< Counts a trip in the counter `target`, and jumps to `number`.
  Return,
  Copy,       ///< `number` bytes from *value to *place.
  LastBlock,  ///< Meets the block, and returns unless it is the last. *place is the counter.
};

struct Instruction {
  Step step;
  u32 target = 0;
  u32 number = 0;
  const Expr* place = nullptr;
  const Expr* value = nullptr;
  /// The trip counters of the loops around it. Threads meet only if they are in the same trip of each.
  std::vector<u32> loops{};
};

struct Code {
  std::vector<Instruction> instructions;
  std::vector<u32> offsets;  ///< Of each local in the frame.
  u32 frame_cells = 0;       ///< Locals, then trip counters.
};

Code flatten(const Function& function, const CellLayout& layout);

}  // namespace warpsmith
