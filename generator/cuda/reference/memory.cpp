#include "generator/cuda/reference/memory.hpp"

#include <algorithm>

#include "generator/core/printed.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {

CellLayout::CellLayout(const Program& program) {
  for (const Record& record : program.records) {
    const bool is_union = record.kind == RecordKind::Union;
    Cells cells;
    if (is_union) cells.required.push_back(cells.size++);
    for (const Field& f : record.fields) {
      cells.offsets.push_back(cells.size);
      for (u32 i = 0; i < f.type.count(); ++i, cells.size += size(f.type.base())) {
        if (is_union) continue;
        for (u32 cell : f.type.record < 0 ? std::vector<u32>{0} : required(f.type))
          cells.required.push_back(cells.size + cell);
      }
    }
    records_.push_back(std::move(cells));
  }
}

Memory::Memory(const Program& program, const CellLayout& layout, u32 blocks_at_once, u32 stack_cells)
    : program_(program), globals_(program.globals.size()) {
  u32 next = 0;
  auto place = [&](auto wanted) {
    for (size_t id = 0; id < globals_.size(); ++id) {
      if (!wanted(program.globals[id].storage)) continue;
      globals_[id] = next;
      next += layout.size(program.globals[id].type);
    }
    return next;
  };
  shared_ = place([](Storage s) { return is_buffer(s) && !is_readonly(s); });
  block_cells_ = place(is_shared) - shared_;
  block_stride_ = blocks_at_once > 1 ? block_cells_ : 0;
  tracked_ = next = shared_ + (blocks_at_once * block_cells_);
  stacks_ = place(is_readonly);
  cells_.resize(stacks_ + stack_cells);
  set_.resize(cells_.size());
  history_.resize(tracked_);
  if (any_expr(program, [](const Expr& e) {
        return e.op != nullptr &&
               (e.op->effect == Effect::Sync || e.op->async_proxy || e.op->scope == SyncScope::Cluster);
      }))
    clocks_.emplace(tracked_, program.shape.block_threads());
}

Pointer Memory::place_array(Pointer at, const Passing& passing, Bits rank, const Actor& actor) {
  if (at.viewed != Scalar::Void) refuse(Violation::OutOfRange, "an operation's array is the bytes of another type");
  if (passing.region == Region::Anywhere) return at;
  const u32 cell = at.first + at.position;
  std::optional<u32> owner;
  for (u32 id = 0; id < globals_.size() && cell < stacks_; ++id) {
    if (global(id, actor.block) <= cell && (!owner || globals_[id] > globals_[*owner])) owner = id;
  }
  const Storage storage = owner ? program_.globals[*owner].storage : Storage::Local;
  const std::array fits{true,
                        is_buffer(storage) || is_shared(storage),
                        is_buffer(storage),
                        storage == Storage::Input,
                        is_shared(storage),
                        is_shared(storage) && rank < program_.shape.grid};
  if (!fits.at(static_cast<size_t>(passing.region)))
    refuse(Violation::OutOfRange, "an operation's array lies in the wrong kind of memory, or in no block");
  const Type& type = program_.globals[*owner].type;
  if (type.record >= 0 || (cell - global(*owner, actor.block)) * info(type.scalar).bytes % passing.alignment != 0)
    refuse(Violation::Misaligned, "an operation's array is misaligned, or lies in a record");
  if (passing.region != Region::Remote) return at;
  if (!clocks_->has_started(u32(rank), actor))
    refuse(Violation::Protocol, "a block is reached that may not have started");
  at.first += (u32(rank) - actor.block) * block_stride_;
  return at;
}

void Memory::tell_watcher(u32 cell, const Actor& actor, bool writes) const {
  if (cell >= stacks_ || is_shared_cell(cell)) return;
  u32 owner = 0;
  for (u32 id = 0; id < globals_.size(); ++id) {
    if (globals_[id] <= cell && (globals_[owner] > cell || globals_[id] > globals_[owner])) owner = id;
  }
  if (program_.globals[owner].storage == Storage::Constant) return;
  watcher_({owner, cell - globals_[owner], (actor.block * program_.shape.block_threads()) + actor.thread, writes});
}

void Memory::note_read(u32 cell, const Actor& actor) {
  if (clocks_) return clocks_->access(cell, Use::Read, actor);
  if (!history_[cell].read(actor)) race();
}

void Memory::note_write(u32 cell, const Actor& actor) {
  if (clocks_) return clocks_->access(cell, Use::Write, actor);
  if (!history_[cell].write(actor)) race();
}

Bits Memory::load_as(const Event& event, u32 cell, const Actor& actor, bool async_proxy) {
  touch(cell, actor, false);
  if (cell < tracked_) clocks_->access(cell, {event, Use::Read, actor.block}, actor, async_proxy);
  return peek(cell);
}

void Memory::store_as(const Event& event, u32 cell, Bits value, const Actor& actor, bool async_proxy) {
  touch(cell, actor, true);
  clocks_->access(cell, {event, Use::Write, actor.block}, actor, async_proxy);
  poke(cell, value);
}

void Memory::load_inputs(u32 input_set) {
  unset(0, tracked_);
  forget_history();
  for (size_t id = 0; id < globals_.size(); ++id) {
    const Variable& variable = program_.globals[id];
    if (variable.data.empty()) continue;
    const auto& values = variable.data[has_inputs(variable.storage) ? input_set : 0];
    std::ranges::copy(values, cells_.begin() + globals_[id]);
    std::fill_n(set_.begin() + globals_[id], values.size(), kWhole);
  }
}

ExpectedOutput Memory::outputs(u32 input_set, std::string_view printed) const {
  Launch launch = launch_of(program_, input_set);
  const std::vector<u32> parameters = kernel_parameters(program_);
  ExpectedOutput result;
  for (u32 i = 0; i < parameters.size(); ++i) {
    const Variable& variable = program_.globals[parameters[i]];
    std::string& bytes =
        result.buffers.emplace_back(is_buffer(variable.storage) ? std::move(launch.arguments[i].bytes) : "");
    if (is_readonly(variable.storage)) continue;
    u32 cell = globals_[parameters[i]];
    for (const Leaf& leaf : layout_of(program_, variable.type).leaves) {
      const Bits value = cells_[cell];
      const u16 set = set_[cell++];
      for (u32 byte = 0; byte < info(leaf.scalar).bytes; ++byte) {
        if ((set >> byte & 1) != 0) bytes[leaf.offset + byte] = static_cast<char>(value >> (8 * byte));
      }
      if (is_float(leaf.scalar) &&
          (!is_finite(leaf.scalar, value) || (leaf.scalar == Scalar::F32 && may_be_flushed(from_bits<float>(value)))))
        refuse(Violation::UndefinedOperation, "a buffer ends with a float that is not finite, or that may be flushed");
      if (leaf.scalar == Scalar::Approx && set != 0)
        result.tolerances.push_back({i, leaf.offset, from_bits<Approx>(value).error});
    }
  }
  if (compares_printed(launch)) result.buffers.push_back(printed_buffer(printed));
  return result;
}

void Memory::reset_shared() {
  unset(shared_, tracked_ - shared_);
  std::fill(history_.begin() + shared_, history_.end(), History{});
  if (clocks_) clocks_->forget(shared_);
  std::erase_if(contention_, [&](const auto& entry) { return entry.first >= shared_; });
}

void Memory::forget_history() {
  std::ranges::fill(history_, History{});
  if (clocks_) clocks_->forget(0);
  contention_.clear();
}

void Memory::race() {
  refuse(Violation::DataRace, "a data race: two threads access a location with no barrier between them");
}

u8 Memory::load_byte(const Pointer& at, const Actor& actor) {
  const u32 size = info(at.viewed).bytes;
  const u32 cell = at.first + (at.position / size);
  if ((set_[cell] >> (at.position % size) & 1) == 0) refuse(Violation::UnsetRead, "a read of a byte that is not set");
  touch(cell, actor, false);
  if (cell < tracked_) note_read(cell, actor);
  return static_cast<u8>(cells_[cell] >> (8 * (at.position % size)));
}

void Memory::store_byte(const Pointer& at, u8 value, const Actor& actor) {
  const u32 size = info(at.viewed).bytes;
  const u32 cell = at.first + (at.position / size);
  const u32 byte = at.position % size;
  touch(cell, actor, true);
  if (cell < tracked_) note_write(cell, actor);
  cells_[cell] = low_bits((cells_[cell] & ~(Bits{0xff} << (8 * byte))) | (Bits{value} << (8 * byte)), 8 * size);
  set_[cell] |= static_cast<u16>(1U << byte);
  if (set_[cell] == (1U << size) - 1) set_[cell] = kWhole;
}

void Memory::copy(u32 to, u32 from, u32 count, const Actor& actor) {
  for (u32 i = 0; i < count; ++i) {
    if (is_set(from + i)) {
      store(to + i, load(from + i, actor), actor);
    } else {
      set_[to + i] = 0;
    }
  }
}

Memory::Contention& Memory::enter_atomic(u32 cell, const AtomicClass& kind, const Actor& actor) {
  if (cell >= tracked_) refuse(Violation::OutOfRange, "an atomic on memory that is neither shared nor global");
  if (!is_set(cell)) refuse(Violation::UnsetRead, "an atomic on memory that is not set");
  const Accesses& earlier = history_[cell].atomics();
  Contention& state = contention_[cell];
  if (earlier.empty()) state.ever = kind;
  if (earlier.empty() || earlier.behind_barrier(actor)) state.since_barrier = kind;
  if (state.ever != kind) state.ever = {};
  if (state.since_barrier != kind) state.since_barrier = {};
  if (!earlier.precede(actor) && (earlier.same_block(actor) ? state.since_barrier : state.ever).algebra.empty()) {
    refuse(Violation::AtomicOrder, "the result depends on the order of atomics");
  }
  if (!history_[cell].atomic(actor)) race();
  if (clocks_) clocks_->access(cell, Use::Atomic, actor);
  return state;
}

Bits Memory::atomic(const Operation& op, Operands operands, bool used, const Actor& actor) {
  const auto cell = static_cast<u32>(operands[0]);
  const Bits ledger = op.ledger ? operands[op.params.size() - 1] + 1 : 0;
  AtomicClass kind;
  if (op.commutes == Commutes::OwnBits || (op.commutes != Commutes::Never && !used)) {
    kind = {op.algebra, {ledger}};
    if (op.commutes == Commutes::SameOperands)
      kind.parameters = {ledger, operands[1], op.params.size() > 2 ? operands[2] : 0};
  }
  Contention& state = enter_atomic(cell, kind, actor);
  state.block_scoped = state.block_scoped || op.scope == SyncScope::Block;
  if (state.block_scoped && !history_[cell].atomics().same_block(actor))
    refuse(Violation::AtomicOrder, "an atomic with the scope of a block meets one of another block");
  if (op.commutes == Commutes::OwnBits) {
    const u32 self = (u32{actor.block} << 16) + actor.thread + 1;
    state.bit_owners.resize(64);
    for (auto bits = static_cast<u64>(operands[1]); bits != 0; bits &= bits - 1) {
      u32& owner = state.bit_owners[static_cast<size_t>(std::countr_zero(bits))];
      if (owner != 0 && owner != self)
        refuse(Violation::AtomicOrder, "two threads claim the same bit in their atomics");
      owner = self;
    }
  }
  touch(cell, actor, false);
  touch(cell, actor, true);
  const Bits old = operands[0] = cells_[cell];
  if (op.exact && op.exact(operands) == 0) refuse(Violation::AtomicOrder, "an atomic sum of floats may be rounded");
  cells_[cell] = op.eval(operands);
  if (op.ledger) {
    // Until the last entry is in, a ledger's value depends on the order. So it is shared only with entries of the
    // same kind, or with other xors, and is read only behind a barrier.
    const auto book = static_cast<u32>(ledger - 1);
    if (book == cell || (book < shared_) != (cell < shared_)) {
      refuse(Violation::AtomicOrder, "an atomic's ledger is its own cell, or lies in another kind of memory");
    }
    enter_atomic(book, {"xor", {}}, actor);
    cells_[book] ^= ledger_entry(old, cells_[cell], op.result);
  }
  return atomic_result(op, old, operands);
}

}  // namespace warpsmith
