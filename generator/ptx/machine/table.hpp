// The instruction table. A row is one instruction with its types, and has the meaning that the PTX ISA gives it.
#pragma once

#include <unordered_map>

#include "generator/ptx/machine/code.hpp"

namespace warpsmith::ptx {

/// The classes of modifiers that a row's handler heeds. An instruction with any other is unsupported.
enum Takes : u8 {
  kRounding = 1,
  kFlush = 2,
  kSaturate = 4,
  kSpace = 8,
  kVector = 16,
  kOrdering = 32,  ///< With scopes and hints for caches. Every access is seen by all threads at once.
  kComparison = 64,
  kClamp = 128,  ///< `.satfinite`, and `.relu` on floats.

};

struct Row {
  /// A letter for each operand. d: a result; p: one with an optional `|predicate`; a: a value; n: a predicate that
  /// may have a `!`; D, A: results or values that may be a vector; m: an address; l: a label; t: a jump table;
  /// c: all that a call has; o: a last value that may be left out; i: one that is ignored; *: all the rest,
  /// as an OperandList; S, s: a result or a value that may end in one of kSelectors.
  std::string form;
  Handler run = nullptr;
  unsigned takes = 0;
  u32 variant = 0;  ///< Tells rows with one handler, and a list or selectors, apart.
};

/// An instruction with selectors has in its immediate a field for each operand: 0, or one more than an index into
/// these. Its row's variant lies above them.
inline constexpr std::array<std::string_view, 6> kSelectors{".b0", ".b1", ".b2", ".b3", ".h0", ".h1"};
inline constexpr u32 kSelectorBits = 3;
inline constexpr u32 kVariantShift = 3 * kSelectorBits;

/// By name without the modifiers of Takes, as in "mul.hi.s32". `.sat` and `.relu` come last where they make a row.
using Table = std::unordered_map<std::string, Row>;
const Table& table();

struct Opcode {
  const Row* row = nullptr;
  Modifiers modifiers;
  std::string form;
  Effect effect;
  std::string type;        ///< Of its literals.
  std::string first_type;  ///< Of its first two sources. Only in `slct` is that another.
};

/// From a word such as "ld.volatile.shared.v2.u32". Null if the table lacks it. Valid until the next call.
const Opcode* find_opcode(std::string_view word);

void add_integer_rows(Table& table);
void add_float_rows(Table& table);
void add_conversion_rows(Table& table);
void add_small_float_rows(Table& table);
void add_memory_rows(Table& table);
void add_control_rows(Table& table);
void add_async_rows(Table& table);
void add_matrix_rows(Table& table);
void add_warpgroup_rows(Table& table);
void add_tensor_rows(Table& table);
void add_video_rows(Table& table);

}  // namespace warpsmith::ptx
