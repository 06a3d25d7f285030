// The CPU reference: runs every thread of a program, and refuses the program unless it is fully defined.
#pragma once

#include <string>
#include <unordered_map>

#include "generator/cuda/program/layout.hpp"

namespace warpsmith {

enum class Violation : u8 {
  Malformed,
  UndefinedOperation,  ///< Signed overflow, a bad shift, division or conversion.
  OutOfRange,
  Misaligned,
  UnsetRead,
  InactiveMember,
  DataRace,
  AtomicOrder,
  DivergentBarrier,
  WarpMask,
  Protocol,  ///< Of a barrier with phases, a flag or a cluster.
  StepBudget,
  StackDepth,
};

struct Refusal {
  Violation violation;
  std::string message;
};

struct ReferenceResult {
  std::optional<Refusal> refusal;
  std::vector<ExpectedOutput> outputs;  ///< One for each input set.

  explicit operator bool() const { return !refusal; }
};

/// What each thread computed for an expression the first time and the last time, in the first input set.
struct Observed {
  std::vector<std::optional<Bits>> first;
  std::vector<std::optional<Bits>> last;
};
using Trace = std::unordered_map<const Expr*, Observed>;

/// An access to a scalar of a buffer or a parameter.
struct Touch {
  u32 global;
  u32 leaf;    ///< Its place in the global's layout.
  u32 thread;  ///< In the whole grid.
  bool writes;
};
using Watcher = std::function<void(const Touch&)>;

/// Runs one input set of a valid program, and tells of each such access.
void watch_reference(const Program& program, u32 input_set, Watcher watcher);

/// No thread may run more statements than this. On a GPU that is far below the watchdog.
inline constexpr u32 kStepBudget = 20000;
/// For one launch. The driver's buffer has 1 MiB, and drops the oldest lines when it is full.
inline constexpr u32 kMaxPrintedLines = 2000;

ReferenceResult run_reference(const Program& program, Trace* trace = nullptr);

/// Like run_reference, but an operation that is undefined for its operands gets its guard instead of a refusal,
/// and a float that fast math may have flushed gets a `flush`.
/// One run is enough, since a guard changes no result that was defined.
ReferenceResult guard_and_run(Program& program);

}  // namespace warpsmith
