// What an instruction is to the sanitizer: how it passes taint on, and how it takes part in races.
#pragma once

#include <string_view>

#include "generator/core/scalar.hpp"
#include "generator/core/taint.hpp"

namespace warpsmith::ptx {

enum class Sort : u8 {
  Compute,
  Copy,  ///< It moves bits about, as the copy of a record or the update of a bit field does.
  Select,
  Compare,
  Subtract,
  Divide,
  Load,
  Store,
  Atomic,
  Branch,
  Meet,
  Fence,
  Transfer,  ///< It has a list of operands, and moves or updates memory: an asynchronous copy, an mbarrier.
  Matrix,
};

/// How a memory access is ordered.
enum class Strength : u8 {
  Plain,
  Volatile,
  Strong,  ///< A relaxed or stronger load or store, or an exchange.
  // Atomics whose order does not change what is left in memory, as long as all are of one kind.
  Add,
  And,
  Or,
  Xor,
  Min,
  Max,
  Increment,
  Decrement,
  CompareAndSwap,
};

/// Operands for which the ISA gives no result.
enum class Limit : u8 { None, Divisor, Field, InsertedField, Base };

/// What only the strict mode needs.
struct Rules {
  enum class Carry : u8 { None, Sum, Difference };

  Limit limit = Limit::None;
  Carry carry = Carry::None;  ///< The kind of chain that it is part of.
  bool reads_carry = false;
  bool writes_carry = false;
  Taint takes_nan = 0;         ///< The format in which it treats all NaNs alike.
  bool keeps_taint = false;    ///< It only moves or selects whole values.
  bool keeps_address = false;  ///< An address in gives an address out.
  bool tests_address = false;
  bool widens = false;     ///< From a single to a double, and nothing else.
  bool pair = false;       ///< Its result has two floats.
  bool wide_pair = false;  ///< They are singles.
  bool tiny = false;       ///< Its result has two floats of eight bits.
  bool uniform = false;    ///< It promises that all threads of a warp go one way.
  bool periodic = false;
  bool may_suspend = false;
  float relative_error = 0;
};

struct Effect {
  Sort sort = Sort::Compute;
  Taint adds = 0;
  u8 bytes = 0;  ///< Of its last type.
  Strength strength = Strength::Plain;
  bool releases = false;
  Taint format = 0;  ///< Of the floats that it makes or stores.
  bool converts = false;
  bool accumulates = false;     ///< It also reads its results.
  bool absolute_error = false;  ///< Its error bound does not shrink with its result.
  Rules rules{};
};

/// From a word such as "atom.global.add.f32".
Effect effect_of(std::string_view word);

}  // namespace warpsmith::ptx
