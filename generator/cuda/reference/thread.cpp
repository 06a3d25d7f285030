// A thread's statements: stores, jumps, calls and waiting.
#include "generator/cuda/reference/thread.hpp"

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// With at most 16 bytes a cell, these keep a thread's stack well inside kStackBytes.
constexpr size_t kMaxCallDepth = 8;
constexpr u32 kMaxCalleeCells = 384;

std::vector<Code> flatten_all(const Program& program, const CellLayout& layout) {
  std::vector<Code> code;
  code.reserve(program.functions.size());
  for (const Function& function : program.functions) code.push_back(flatten(function, layout));
  return code;
}

u32 stack_for(const std::vector<Code>& code) {
  u32 callee = 0;
  for (size_t i = 0; i + 1 < code.size(); ++i) callee = std::max(callee, code[i].frame_cells);
  return code.back().frame_cells + std::min(kMaxCalleeCells, callee * u32{kMaxCallDepth});
}

}  // namespace

Machine::Machine(const Program& checked, Trace* wanted_trace, Repairs* wanted_repairs)
    : program(checked),
      layout(checked),
      code(flatten_all(checked, layout)),
      stack_cells(stack_for(code)),
      blocks_at_once(is_cluster(checked) ? checked.shape.grid : 1),
      memory(checked, layout, blocks_at_once, stack_cells * blocks_at_once * checked.shape.block_threads()),
      trace(wanted_trace),
      repairs(wanted_repairs) {}

Thread::Thread(Machine& machine, u32 block, u32 thread)
    : machine_(machine),
      memory_(machine.memory),
      actor_{.block = static_cast<u16>(block), .thread = static_cast<u16>(thread)},
      stack_end_(memory_.stacks() +
                 (((block % machine.blocks_at_once * machine.program.shape.block_threads()) + thread + 1) *
                  machine.stack_cells)) {
  frames_.push_back({.function = static_cast<u32>(machine.code.size() - 1), .base = stack_end_ - machine.stack_cells});
  enter(frames_.back());
  memory_.unset(base_, code_->frame_cells);
}

void Thread::enter(const Frame& frame) {
  function_ = &machine_.program.functions[frame.function];
  code_ = &machine_.code[frame.function];
  base_ = frame.base;
}

void Thread::run() {
  while (!done() && waiting_ == nullptr) {
    if (++steps_ > kStepBudget) refuse(Violation::StepBudget, "a thread runs past the step budget");
    u32& next = frames_.back().next;
    const Instruction& at = code_->instructions[next++];
    switch (at.step) {
      case Step::Assign: {
        // The place comes first: it may switch a union's member, which the value then must not read.
        const Location to = locate(*at.place, true);
        if (at.place->type.is_record()) {
          copy_record(to.cell, *at.value);
        } else {
          store(*at.place, to, value(*at.value));
        }
        break;
      }
      case Step::Effect: effect(at); break;
      case Step::Jump: next = at.target; break;
      case Step::JumpUnless: next = value(*at.value) == 0 ? at.target : next; break;
      case Step::JumpIfCase: next = value(*at.value) == at.number ? at.target : next; break;
      case Step::EnterLoop: memory_.store(base_ + at.target, at.number, actor_); break;
      case Step::NextTrip:
        memory_.store(base_ + at.target, memory_.load(base_ + at.target, actor_) + 1, actor_);
        next = at.number;
        break;
      case Step::Return: leave(at.value); break;
      case Step::Copy: copy_bytes(at); break;
      case Step::LastBlock: wait(at); break;
    }
  }
}

void Thread::store(const Expr& place, const Location& at, Bits bits) {
  if (at.byte.viewed != Scalar::Void) return memory_.store_byte(at.byte, static_cast<u8>(bits), actor_);
  if (place.kind == ExprKind::Field) {
    if (const u32 n = machine_.program.record(place.args[0].type).fields[place.id].bits; n != 0) {
      const Scalar type = place.type.scalar;
      bits = is_signed(type) ? low_bits(static_cast<Bits>(sign_extend(bits, n)), width(type)) : low_bits(bits, n);
    }
  }
  memory_.store(at.cell, bits, actor_);
}

void Thread::store_result(const Instruction& at, Bits bits) {
  if (machine_.trace != nullptr) observe(*at.value, bits);
  if (at.place != nullptr) store(*at.place, locate(*at.place, true), bits);
}

void Thread::copy_record(u32 to, const Expr& from) {
  const u32 source = locate(from, false).cell;
  for (u32 cell : machine_.layout.required(from.type)) {
    if (!memory_.is_set(source + cell)) refuse(Violation::UnsetRead, "a copy of a record with a field that is not set");
  }
  memory_.copy(to, source, machine_.layout.size(from.type), actor_);
}

void Thread::copy_bytes(const Instruction& at) {
  auto view = [&](const Expr& e) {
    auto p = from_bits<Pointer>(value(e));
    if (p.viewed == Scalar::Void) p.viewed = Scalar::U8;
    if (p.position + at.number > p.count) refuse(Violation::OutOfRange, "a copy is out of range");
    return p;
  };
  Pointer to = view(*at.place);
  Pointer from = view(*at.value);
  if (to.first == from.first && to.position < from.position + at.number && from.position < to.position + at.number) {
    refuse(Violation::OutOfRange, "the two sides of a copy overlap");
  }
  for (u32 i = 0; i < at.number; ++i, ++to.position, ++from.position)
    memory_.store_byte(to, memory_.load_byte(from, actor_), actor_);
}

void Thread::effect(const Instruction& at) {
  const Expr& e = *at.value;
  if (e.kind == ExprKind::Call) return call(e);
  read_operands(e, operands_);
  if (e.op->effect == Effect::Atomic) {
    check_defined(e, operands_);
    for (size_t i = 0; i < e.args.size(); ++i) {
      if (!takes_pointer(*e.op, i)) continue;
      const auto p = from_bits<Pointer>(operands_[i]);
      operands_[i] = p.first + p.position;
    }
    store_result(at, memory_.atomic(*e.op, operands_, at.place != nullptr, actor_));
  } else if (e.op->effect == Effect::Memory) {
    check_defined(e, operands_);
    Operands arrays{};
    const Bits result = e.op->eval(operands_, arrays);
    write_results(*e.op, arrays);
    store_result(at, result);
  } else if (e.op->effect == Effect::Driver) {
    check_defined(e, operands_);
    if (e.op->prints) print(*e.op);
  } else if (e.op->effect != Effect::Fence) {
    wait(at);
  }
}

void Thread::print(const Operation& op) {
  if (++machine_.printed_lines > kMaxPrintedLines)
    refuse(Violation::StepBudget, "a launch prints more lines than the driver's buffer is sure to hold");
  machine_.printed += op.prints(operands_);
}

void Thread::call(const Expr& e) {
  u32 id = e.id;
  std::span args(e.args);
  if (const auto& targets = machine_.program.functions[id].targets; !targets.empty()) {
    const Bits choice = value(args[0]);
    if (choice >= targets.size()) refuse(Violation::OutOfRange, "an index into a table of functions is out of range");
    id = targets[static_cast<size_t>(choice)];
    args = args.subspan(1);
  }
  const Code& callee = machine_.code[id];
  const u32 base = base_ + code_->frame_cells;
  if (frames_.size() > kMaxCallDepth || base + callee.frame_cells > stack_end_) {
    refuse(Violation::StackDepth, "calls need too much stack");
  }
  memory_.unset(base, callee.frame_cells);
  for (size_t i = 0; i < args.size(); ++i) {
    const u32 cell = base + callee.offsets[i];
    if (args[i].type.is_record()) {
      copy_record(cell, args[i]);
    } else {
      memory_.store(cell, args[i].type.is_array() ? locate(args[i], false).cell : value(args[i]), actor_);
    }
  }
  frames_.push_back({.function = id, .base = base});
  enter(frames_.back());
}

void Thread::leave(const Expr* result) {
  if (frames_.size() == 1) return frames_.clear();
  const Frame caller = frames_[frames_.size() - 2];
  const Code& code = machine_.code[caller.function];
  const Instruction& site = code.instructions[caller.next - 1];
  const bool record = result != nullptr && result->type.is_record();
  const Bits bits = result == nullptr || record ? 0 : value(*result);
  if (record)
    copy_record(site.place != nullptr ? caller.base + code.offsets[site.place->id] : locate(*result, false).cell,
                *result);
  frames_.pop_back();
  enter(caller);
  if (!record) store_result(site, bits);
}

void Thread::wait(const Instruction& at) {
  waiting_ = &at;
  path_.clear();
  for (const Frame& frame : frames_) {
    path_.insert(path_.end(), {frame.function, frame.next});
    for (u32 counter : machine_.code[frame.function].instructions[frame.next - 1].loops) {
      path_.push_back(static_cast<u32>(memory_.load(frame.base + counter, actor_)));
    }
  }
}

void Thread::resume(Bits result, const Operands& arrays) {
  has_begun = false;
  write_results(*waiting_->value->op, arrays);
  store_result(*std::exchange(waiting_, nullptr), result);
}

void Thread::finish() {
  waiting_ = nullptr;
  frames_.clear();
}

void Thread::enter_last_block() {
  waiting_ = nullptr;
  memory_.unset(base_, code_->frame_cells);
}

}  // namespace warpsmith
