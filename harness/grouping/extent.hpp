// Where a bug shows: its stage, levels, versions and architectures. Two failures of one cause show in the same places.
#pragma once

#include "harness/model/evidence.hpp"

namespace warpsmith {

/// Compares the rows that both have tried. Another kernel may just miss a bug, so a quarter of them may differ.
bool tables_fit(std::span<const Row> one, std::span<const Row> other);

/// What blame has not found out yet speaks against nothing.
bool stages_fit(const Evidence& one, const Evidence& other);
bool extents_fit(const Evidence& one, const Evidence& other);

/// Whether both fail, or both are right, with the newest version that each was tried with.
bool end_alike(const Evidence& one, const Evidence& other);

/// Whether both were tried with several of the same versions, and fail with just the same ones.
bool have_one_history(const Evidence& one, const Evidence& other);

}  // namespace warpsmith
