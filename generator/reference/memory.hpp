// The reference's memory. Every scalar, pointer and bit-field has a cell of its own, and so has every member of a
// union: nothing here depends on how a compiler lays types out.
#pragma once

#include <unordered_map>

#include "generator/reference/races.hpp"
#include "generator/reference/refuse.hpp"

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
/// can be raced on, and have a history.
class Memory {
 public:
  Memory(const Program& program, const CellLayout& layout, u32 stack_cells);

  void load_inputs(u32 input_set);
  [[nodiscard]] ExpectedOutput outputs(u32 input_set) const;
  /// For a new block: shared memory is unset again.
  void reset_shared();
  /// After all blocks have met: nothing earlier can race with anything later.
  void forget_history();

  [[nodiscard]] u32 global(u32 id) const { return globals_[id]; }
  [[nodiscard]] u32 stacks() const { return stacks_; }

  Bits load(u32 cell, const Actor& actor) {
    if (set_[cell] != kWhole) refuse(Violation::UnsetRead, "a read of memory that is not set");
    if (cell < tracked_ && !history_[cell].read(actor)) race();
    return cells_[cell];
  }

  void store(u32 cell, Bits value, const Actor& actor) {
    if (cell < tracked_ && !history_[cell].write(actor)) race();
    cells_[cell] = value;
    set_[cell] = kWhole;
  }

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
  };

  [[noreturn]] static void race();
  Contention& enter_atomic(u32 cell, const AtomicClass& kind, const Actor& actor);

  const Program& program_;
  std::vector<u32> globals_;
  u32 shared_ = 0;
  u32 tracked_ = 0;
  u32 stacks_ = 0;
  std::vector<Bits> cells_;
  std::vector<u16> set_;  ///< A bit for each byte that is set, or kWhole.
  std::vector<History> history_;
  std::unordered_map<u32, Contention> contention_;
};

}  // namespace warpsmith
