// A thread's expressions: values, places and pointers.
#include "generator/cuda/reference/thread.hpp"

namespace warpsmith {

Bits Thread::value(const Expr& e) {
  const Bits result = compute(e);
  if (machine_.trace != nullptr) [[unlikely]]
    observe(e, result);
  return result;
}

void Thread::observe(const Expr& e, Bits result) {
  const Shape& shape = machine_.program.shape;
  Observed& observed = (*machine_.trace)[&e];
  observed.first.resize(shape.threads());
  observed.last.resize(shape.threads());
  const u32 self = (actor_.block * shape.block_threads()) + actor_.thread;
  if (!observed.first[self]) observed.first[self] = result;
  observed.last[self] = result;
}

Bits Thread::operand_value(const Expr& e, size_t position) {
  const Expr& arg = e.args[position];
  const Bits bits = value(arg);
  if (machine_.program.floats != FloatRules::Fast || arg.type != Scalar::F32 ||
      !may_be_flushed(from_bits<float>(bits)) || e.op->name == "flush") [[likely]]
    return bits;
  if (machine_.repairs == nullptr)
    refuse(Violation::UndefinedOperation, e.op->name + " takes a float that fast math may flush");
  machine_.repairs->flushes.insert(&arg);
  return bits & 0x80000000;
}

void Thread::read_operands(const Expr& e, Operands& operands) {
  if (e.op->passing.empty()) [[likely]] {
    for (size_t i = 0; i < e.args.size(); ++i) operands[i] = operand_value(e, i);
    return;
  }
  each_slot(*e.op, Passing::Mode::Value, [&](size_t i, u32, size_t slot) { operands[slot] = operand_value(e, i); });
  for (size_t i = 0, slot = 0; i < e.args.size(); slot += e.op->passing[i++].slots) {
    if (e.op->passing[i].is_array()) read_array(e, i, slot, operands);
  }
}

void Thread::read_array(const Expr& e, size_t operand, size_t slot, Operands& operands) {
  const Passing& passing = e.op->passing[operand];
  const Bits rank = passing.region == Region::Remote ? value(e.args.back()) : 0;
  const Pointer p = memory_.place_array(from_bits<Pointer>(value(e.args[operand])), passing, rank, actor_);
  const u32 first = p.first + p.position;
  const u32 count = passing.slots * (passing.spread ? kWarpSize : 1);
  if (count > p.count - p.position) refuse(Violation::OutOfRange, "an operation's array is out of range");
  operands[slot] = to_bits(p);
  for (u32 i = 0; i < passing.slots; ++i) cells_[slot + i] = first + i;
  for (u32 i = 0; passing.does(Passing::Mode::Read) && i < count; ++i) {
    const Bits word = passing.by_address && e.op->async_proxy
                          ? memory_.load_as(memory_.clocks()->now(actor_), first + i, actor_, true)
                          : memory_.load(first + i, actor_);
    if ((u32(word) & ~passing.free) != passing.set)
      refuse(Violation::UndefinedOperation, e.op->name + " may round its sums");
    if (!passing.spread) operands[slot + i] = word;
    if (passing.spread && i % kWarpSize == actor_.thread % kWarpSize) operands[slot + (i / kWarpSize)] = word;
  }
}

void Thread::write_results(const Operation& op, const Operands& results) {
  each_slot(op, Passing::Mode::Write, [&](size_t i, u32, size_t slot) {
    if (actor_.thread % kWarpSize < op.passing[i].lanes) memory_.store(cells_[slot], results[slot], actor_);
  });
}

void Thread::check_defined(const Expr& e, const Operands& operands) {
  const Operation& op = *e.op;
  const FloatRules rules = machine_.program.floats;
  if (e.guarded || !op.defined || (op.fusable && rules == FloatRules::Separate)) return;
  const bool approximated = rules == FloatRules::Fast && op.approximated && op.approximated(operands) != 0;
  if (!approximated && op.defined(operands) != 0) return;
  if (machine_.repairs == nullptr) refuse(Violation::UndefinedOperation, op.name + " is undefined for its operands");
  machine_.repairs->guards.insert(&e);
}

Bits Thread::compute(const Expr& e) {
  switch (e.kind) {
    case ExprKind::Constant: return e.value;
    case ExprKind::Builtin: return builtin_value(static_cast<Builtin>(e.id));
    case ExprKind::Apply: {
      Operands operands;  // Not zeroed: a meaning reads only its own slots, and this is the hottest path.
      read_operands(e, operands);
      check_defined(e, operands);
      return e.op->eval(operands);
    }
    case ExprKind::Cast:
      return e.type.pointer ? cast_pointer(e) : convert_integer(value(e.args[0]), e.args[0].type.scalar, e.type.scalar);
    case ExprKind::Select: return value(e.args[value(e.args[0]) != 0 ? 1 : 2]);
    case ExprKind::Address: return to_bits(pointer_to(e.args[0]));
    case ExprKind::Local: return memory_.load(base_ + code_->offsets[e.id], actor_);
    default: {
      const Location at = locate(e, false);
      return at.byte.viewed == Scalar::Void ? memory_.load(at.cell, actor_) : memory_.load_byte(at.byte, actor_);
    }
  }
}

Bits Thread::builtin_value(Builtin which) const {
  const Shape& shape = machine_.program.shape;
  const u32 thread = actor_.thread;
  switch (which) {
    case Builtin::Thread: return thread;
    case Builtin::GlobalThread: return (actor_.block * shape.block_threads()) + thread;
    case Builtin::Lane: return thread % kWarpSize;
    case Builtin::ThreadX: return thread % shape.block[0];
    case Builtin::ThreadY: return thread / shape.block[0] % shape.block[1];
    case Builtin::ThreadZ: return thread / shape.block[0] / shape.block[1];
    case Builtin::Block: return actor_.block;
    case Builtin::BlockDimX: return shape.block[0];
    case Builtin::BlockDimY: return shape.block[1];
    case Builtin::GridDim: return shape.grid;
  }
  return 0;
}

Bits Thread::cast_pointer(const Expr& e) {
  auto p = from_bits<Pointer>(value(e.args[0]));
  if (e.type.scalar == Scalar::U8) {
    p.viewed = e.args[0].type.scalar;
    p.count *= info(p.viewed).bytes;
    p.position *= info(p.viewed).bytes;
    return to_bits(p);
  }
  const u32 size = info(e.type.scalar).bytes;
  if (p.viewed != e.type.scalar || p.position % size != 0) {
    refuse(Violation::Misaligned, "a byte pointer is cast to a type that does not start there");
  }
  return to_bits(Pointer{.first = p.first, .count = p.count / size, .position = p.position / size});
}

Pointer Thread::pointer_to(const Expr& place, bool writing) {
  if (place.kind != ExprKind::Index) return {.first = locate(place, writing).cell};
  const Expr& base = place.args[0];
  const Expr& step = place.args[1];
  Pointer p = base.type.is_array() ? Pointer{.first = locate(base, writing).cell, .count = base.type.dims[0]}
                                   : from_bits<Pointer>(value(base));
  const i128 position = p.position + integer_value(value(step), step.type.scalar);
  if (position < 0 || position >= p.count) refuse(Violation::OutOfRange, "an index is out of range");
  p.position = static_cast<u32>(position);
  return p;
}

u32 Thread::field_cell(const Expr& place, bool writing) {
  const Type& type = place.args[0].type;
  const u32 first = locate(place.args[0], writing).cell;
  if (machine_.program.record(type).kind == RecordKind::Union &&
      (!memory_.is_set(first) || memory_.load(first, actor_) != place.id)) {
    if (!writing) refuse(Violation::InactiveMember, "a read of a union's inactive member");
    memory_.unset(first, machine_.layout.size(type));
    memory_.store(first, place.id, actor_);
  }
  return first + machine_.layout.offset(type, place.id);
}

Thread::Location Thread::locate(const Expr& place, bool writing) {
  switch (place.kind) {
    case ExprKind::Local: {
      const u32 cell = base_ + code_->offsets[place.id];
      const bool by_reference = place.type.is_array() && place.id < function_->params;
      return {.cell = by_reference ? static_cast<u32>(memory_.load(cell, actor_)) : cell};
    }
    case ExprKind::Global: return {.cell = memory_.global(place.id, actor_.block)};
    case ExprKind::Field: return {.cell = field_cell(place, writing)};
    default: {
      const Pointer p = pointer_to(place, writing);
      return {.cell = p.first + (p.position * machine_.layout.size(place.type)), .byte = p};
    }
  }
}

}  // namespace warpsmith
