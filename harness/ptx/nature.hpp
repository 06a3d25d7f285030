// What an instruction is to the scrutiny: how it passes marks on, and how it takes part in races.
#pragma once

#include <string_view>

#include "generator/program/scalar.hpp"
#include "harness/support/marks.hpp"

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
  Unwatched,  ///< The scrutiny cannot follow it.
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

struct Nature {
  Sort sort = Sort::Compute;
  Marks adds = 0;
  u8 bytes = 0;  ///< Of its last type.
  Strength strength = Strength::Plain;
  bool releases = false;
  u8 float_bytes = 0;  ///< Of each float that it makes or moves.
};

/// From a word such as "atom.global.add.f32".
Nature nature_of(std::string_view word);

}  // namespace warpsmith::ptx
