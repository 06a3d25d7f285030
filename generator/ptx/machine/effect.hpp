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
};

/// From a word such as "atom.global.add.f32".
Effect effect_of(std::string_view word);

}  // namespace warpsmith::ptx
