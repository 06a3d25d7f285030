// Plainer stand-ins for operations on memory. The reducer tries them, and steering hides an operation behind them.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// The row without its cache hint or scope; null if there is none.
const Operation* plain_row(const Operation& op);
/// Gives the call that row, if there is one. The output stays the same.
bool make_plain(Expr& call);

/// Assignments that set all that the statement's operation writes: to what it reads where that is an array of the
/// same type, or else to the thread's index. Nothing for a statement that writes no array of a known size.
std::optional<Block> as_plain_stores(const Stmt& stmt);

}  // namespace warpsmith
