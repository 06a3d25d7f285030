// The places of a program at which edits apply.
#pragma once

#include <functional>

#include "generator/core/edit.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

using Edit = EditOf<Program>;
using Edits = std::vector<Edit>;

/// Where a statement stands. Sites number the statements in the order of the text.
struct StmtSite {
  Function& function;
  Block& block;
  size_t index;

  [[nodiscard]] Stmt& stmt() const { return block[index]; }
  /// Replaces `count` statements from this one on.
  void replace(Block with, size_t count = 1) const;
};

using StmtVisitor = std::function<void(size_t site, const Function&, const Block&, size_t index)>;
void each_stmt_site(const Program& program, const StmtVisitor& visit);
Edit edit_stmt(size_t site, std::function<void(Program&, const StmtSite&)> change);

/// Visits the expressions that are read as values, each before its operands.
using ExprVisitor = std::function<void(size_t site, const Function&, const Expr&)>;
void each_value_site(const Program& program, const ExprVisitor& visit);
Edit edit_value(size_t site, std::function<void(Program&, Expr&)> change);

/// Calls `change` on each such expression of the function, each after its operands.
void each_value(Function& function, const std::function<void(Expr&)>& change);

}  // namespace warpsmith
