// Loads and stores of a few words, as rows that lack only their spelling.
#pragma once

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {

template <u32 N>
void copy_words(const auto& to, const auto& from) {
  for (u32 i = 0; i < N; ++i) to.set(i, from[i]);
}

/// The registers come first among the operands of its `asm`, and then the address.
template <u32 N>
Operation load_of(Operation row, Region region) {
  row.eval = [](Out<u32, N> to, Loaded<u32, N> from) { copy_words<N>(to, from); };
  row.effect = Effect::Memory;
  return placed(std::move(row), region);
}

/// The address comes first.
template <u32 N>
Operation store_of(Operation row, Region region) {
  row.eval = [](Stored<u32, N> to, In<u32, N> from) { copy_words<N>(to, from); };
  row.effect = Effect::Memory;
  return placed(std::move(row), region);
}

inline std::string load_operands(u32 words) { return registers(0, words) + ", [" + registers(words, 1) + "]"; }
inline std::string store_operands(u32 words) { return "[%0], " + registers(1, words); }
/// As in ".v2.u32".
inline std::string vector_type(u32 words, const std::string& element = ".u32") {
  return (words == 1 ? "" : ".v" + std::to_string(words)) + element;
}

}  // namespace warpsmith
