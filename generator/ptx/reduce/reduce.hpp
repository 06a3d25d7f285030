// The reducer's rules for PTX. Each pass lists edits that may make a program simpler, the boldest first.
#pragma once

#include "generator/core/reducer.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

using Edits = std::vector<EditOf<Program>>;

// passes_lines.cpp
/// Keeps one store of the epilogue, or half of them, and only what their values depend on.
Edits keep_one_output(const Program& program);
/// Debug information, and each kernel.
Edits delete_large_parts(const Program& program);
Edits delete_dead_code(const Program& program);
Edits delete_runs(const Program& program);
/// Single instructions, also of prologues and epilogues; and the kernel's directives.
Edits delete_instructions(const Program& program);
/// Puts the first instructions of a test part into the prologue, where they only give a register an input or a
/// constant.
Edits grow_prologue(const Program& program);

// passes_operands.cpp
/// Drops a guard or a modifier, or puts a copy of an operand in an instruction's place.
Edits simplify_instructions(const Program& program);
/// Reads the source of a copy in the place of its result.
Edits forward_copies(const Program& program);
Edits simplify_constants(const Program& program);

// passes_data.cpp
Edits shrink_launch(const Program& program);
/// Launches only one thread, with the inputs of any.
Edits keep_one_thread(const Program& program);
/// Stores an instruction's result as the only output. What follows may only carry a wrong value on.
Edits show_one_value(const Program& program);
/// Cuts a value's history off: it becomes a constant, or is loaded from a new row of inputs, which holds what each
/// thread had computed.
Edits read_values_from_inputs(const Program& program);
/// Removes the rows of `in` and `out` that nothing uses, and zeroes the inputs that nothing reads.
Edits compact_buffers(const Program& program);

/// Deletes the instructions that no store, branch or other effect depends on.
void remove_dead_code(Program& program);

/// The registers that may be read before they are set, also on a path that no thread takes.
size_t count_unset(const Program& program);

struct PtxRules {
  using Program = ptx::Program;

  static constexpr std::array kCoarse{delete_large_parts, shrink_launch, keep_one_output, delete_runs,
                                      delete_instructions};
  static constexpr std::array kFine{show_one_value, read_values_from_inputs, simplify_instructions, forward_copies};
  static constexpr std::array kLast{keep_one_thread, grow_prologue, simplify_constants, compact_buffers};
  static constexpr auto kCleanup = delete_dead_code;

  static void tidy(Program& program) { ptx::tidy(program); }
  static std::optional<std::vector<ExpectedOutput>> check(const Program& program);
  /// What a reader has to understand, and then the sizes of constants and buffers.
  static std::pair<u64, u64> size(const Program& program);
  static size_t key(const Program& program);
  static u64 sum(const Program& program);
};

}  // namespace warpsmith::ptx
