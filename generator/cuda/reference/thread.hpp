// One thread of the reference: it runs until it ends or has to wait for others.
#pragma once

#include <unordered_set>

#include "generator/cuda/reference/code.hpp"

namespace warpsmith {

/// What a program lacks to be well defined.
struct Repairs {
  std::unordered_set<const Expr*> guards;   ///< Operations that need their guard.
  std::unordered_set<const Expr*> flushes;  ///< Operands that fast math may have flushed.
};

/// What all threads of a run share.
struct Machine {
  Machine(const Program& checked, Trace* wanted_trace, Repairs* wanted_repairs);

  const Program& program;
  CellLayout layout;
  std::vector<Code> code;
  u32 stack_cells;  ///< For each thread.
  u32 blocks_at_once;
  Memory memory;
  Trace* trace;
  Repairs* repairs;  ///< If not null, collects them, and they are then not refused.
  std::string printed;
  u32 printed_lines = 0;
  bool highest_leads = false;
};

class Thread {
 public:
  Thread(Machine& machine, u32 block, u32 thread);

  /// Runs until the thread is done or waits.
  void run();
  /// Hands over the result of the collective that the thread waits in, and the arrays that it writes.
  void resume(Bits result, const Operands& arrays);
  /// Ends the thread, which waits at a last-block statement.
  void finish();
  /// Lets the thread into the body of a last-block statement, with all its locals unset.
  void enter_last_block();

  [[nodiscard]] bool done() const { return frames_.empty(); }
  [[nodiscard]] const Instruction* waiting() const { return waiting_; }
  /// Whether both wait at the same statement, in the same trips of the same loops, through the same calls.
  [[nodiscard]] bool meets(const Thread& other) const { return waiting_ == other.waiting_ && path_ == other.path_; }
  [[nodiscard]] const Operands& operands() const { return operands_; }
  /// The cell of a slot that the operation at hand writes, or where a spread array starts.
  [[nodiscard]] u32 cell_of(size_t slot) const { return cells_[slot]; }
  Actor& actor() { return actor_; }

  bool has_begun = false;  ///< The Sync operation that it waits in.

 private:
  struct Frame {
    u32 function;
    u32 base;
    u32 next = 0;
  };

  /// A cell, or a byte where `byte.viewed` is set.
  struct Location {
    u32 cell = 0;
    Pointer byte{};
  };

  Bits value(const Expr& e);
  Bits compute(const Expr& e);
  void read_operands(const Expr& e, Operands& operands);
  void write_results(const Operation& op, const Operands& results);
  void read_array(const Expr& e, size_t operand, size_t slot, Operands& operands);
  void check_defined(const Expr& e, const Operands& operands);
  Bits operand_value(const Expr& e, size_t position);
  [[nodiscard]] Bits builtin_value(Builtin which) const;
  Bits cast_pointer(const Expr& e);
  Pointer pointer_to(const Expr& place, bool writing = false);
  Location locate(const Expr& place, bool writing);
  u32 field_cell(const Expr& place, bool writing);
  void observe(const Expr& e, Bits result);

  void store(const Expr& place, const Location& at, Bits bits);
  void store_result(const Instruction& at, Bits bits);
  void copy_record(u32 to, const Expr& from);
  void copy_bytes(const Instruction& at);
  void effect(const Instruction& at);
  void print(const Operation& op);
  void call(const Expr& e);
  void leave(const Expr* result);
  void wait(const Instruction& at);
  void enter(const Frame& frame);

  Machine& machine_;
  Memory& memory_;
  Actor actor_;
  u32 stack_end_;
  u32 steps_ = 0;
  std::vector<Frame> frames_;
  // Of the innermost frame.
  const Function* function_ = nullptr;
  const Code* code_ = nullptr;
  u32 base_ = 0;

  const Instruction* waiting_ = nullptr;
  std::vector<u32> path_;
  Operands operands_{};
  std::array<u32, kMaxSlots> cells_{};
};

}  // namespace warpsmith
