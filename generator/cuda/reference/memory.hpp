// The reference's memory. Every scalar, pointer and bit-field has a cell of its own, and so has every member of a
// union: nothing here depends on how a compiler lays types out.
#pragma once

#include <ranges>
#include <unordered_map>

#include "generator/cuda/reference/clocks.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/reference/refuse.hpp"

namespace warpsmith {

/// A pointer knows the array that it points into.
struct Pointer {
  u32 first = 0;                 ///< The array's first cell.
  u32 count = 1;                 ///< In elements, or in bytes for a byte view.
  u32 position = 0;              ///< Likewise.
  Scalar viewed = Scalar::Void;  ///< For a byte view: the type of the elements underneath.
  std::array<u8, 3> padding{};
};
static_assert(sizeof(Pointer) == sizeof(Bits));

/// The cells that types take up. A union's first cell holds the index of its active member.
class CellLayout {
 public:
  explicit CellLayout(const Program& program);

  [[nodiscard]] u32 size(const Type& type) const {
    return type.count() * (type.record < 0 || type.pointer ? 1 : of(type).size);
  }
  [[nodiscard]] u32 offset(const Type& record, u32 field) const { return of(record).offsets[field]; }
  /// The cells that must be set before the record is copied.
  [[nodiscard]] const std::vector<u32>& required(const Type& record) const { return of(record).required; }

 private:
  struct Cells {
    u32 size = 0;
    std::vector<u32> offsets;
    std::vector<u32> required;
  };
  [[nodiscard]] const Cells& of(const Type& type) const { return records_[static_cast<size_t>(type.record)]; }

  std::vector<Cells> records_;
};

/// Cells lie in this order: written buffers, shared memory, read-only memory, the threads' stacks. The first two
/// can be raced on, and have a history. In a cluster each block has its own shared memory.
class Memory {
 public:
  Memory(const Program& program, const CellLayout& layout, u32 blocks_at_once, u32 stack_cells);

  void load_inputs(u32 input_set);
  [[nodiscard]] ExpectedOutput outputs(u32 input_set, std::string_view printed) const;
  /// For a new block: shared memory is unset again.
  void reset_shared();
  /// After all blocks have met: nothing earlier can race with anything later.
  void forget_history();

  [[nodiscard]] u32 global(u32 id, u32 block) const {
    return globals_[id] + (is_shared_cell(globals_[id]) ? block * block_stride_ : 0);
  }
  [[nodiscard]] u32 stacks() const { return stacks_; }
  [[nodiscard]] bool is_shared_cell(u32 cell) const { return cell >= shared_ && cell < tracked_; }
  [[nodiscard]] auto shared_cells(u32 block) const {
    return std::views::iota(shared_ + (block * block_stride_), shared_ + (block * block_stride_) + block_cells_);
  }
  /// Null unless the program needs more than its barriers to order accesses.
  Clocks* clocks() { return clocks_ ? &*clocks_ : nullptr; }

  /// Checks where an operation's array lies. One that is remote is moved to the block `rank`.
  Pointer place_array(Pointer at, const Passing& passing, Bits rank, const Actor& actor);

  /// From now on, tells `watcher` of each access to a buffer or a parameter.
  void watch(Watcher watcher) { watcher_ = std::move(watcher); }

  Bits load(u32 cell, const Actor& actor) {
    touch(cell, actor, false);
    const Bits value = peek(cell);
    if (cell < tracked_) note_read(cell, actor);
    return value;
  }

  void store(u32 cell, Bits value, const Actor& actor) {
    touch(cell, actor, true);
    if (cell < tracked_) note_write(cell, actor);
    poke(cell, value);
  }

  // These two leave no trace in the history.
  [[nodiscard]] Bits peek(u32 cell) const {
    if (set_[cell] != kWhole) refuse(Violation::UnsetRead, "a read of memory that is not set");
    return cells_[cell];
  }
  void poke(u32 cell, Bits value) {
    cells_[cell] = value;
    set_[cell] = kWhole;
  }

  // The accesses of an agent that `actor` sets to work.
  Bits load_as(const Event& event, u32 cell, const Actor& actor, bool async_proxy);
  void store_as(const Event& event, u32 cell, Bits value, const Actor& actor, bool async_proxy);

  u8 load_byte(const Pointer& at, const Actor& actor);
  void store_byte(const Pointer& at, u8 value, const Actor& actor);
  /// Copies set and unset cells alike.
  void copy(u32 to, u32 from, u32 count, const Actor& actor);
  void unset(u32 first, u32 count) { std::fill_n(set_.begin() + first, count, 0); }
  [[nodiscard]] bool is_set(u32 cell) const { return set_[cell] == kWhole; }

  /// Runs an atomic whose operands hold cells in place of pointers. `used`: the program looks at the result.
  Bits atomic(const Operation& op, Operands operands, bool used, const Actor& actor);

 private:
  static constexpr u16 kWhole = 0xffff;

  /// Unordered atomics on a cell must all be of one class.
  struct AtomicClass {
    std::string_view algebra;  ///< Empty: commutes with nothing.
    std::array<Bits, 3> parameters{};
    bool operator==(const AtomicClass&) const = default;
  };

  struct Contention {
    AtomicClass since_barrier;
    AtomicClass ever;
    std::vector<u32> bit_owners;
    bool block_scoped = false;
  };

  void touch(u32 cell, const Actor& actor, bool writes) const {
    if (watcher_) [[unlikely]]
      tell_watcher(cell, actor, writes);
  }
  void tell_watcher(u32 cell, const Actor& actor, bool writes) const;
  [[noreturn]] static void race();
  void note_read(u32 cell, const Actor& actor);
  void note_write(u32 cell, const Actor& actor);
  Contention& enter_atomic(u32 cell, const AtomicClass& kind, const Actor& actor);

  const Program& program_;
  std::vector<u32> globals_;
  u32 shared_ = 0;
  u32 block_cells_ = 0;
  u32 block_stride_ = 0;  ///< Zero where blocks take turns in the same cells.
  u32 tracked_ = 0;
  u32 stacks_ = 0;
  std::vector<Bits> cells_;
  std::vector<u16> set_;          ///< A bit for each byte that is set, or kWhole.
  std::vector<History> history_;  ///< Beside clocks, of the atomics alone.
  std::optional<Clocks> clocks_;
  Watcher watcher_;
  std::unordered_map<u32, Contention> contention_;
};

}  // namespace warpsmith
