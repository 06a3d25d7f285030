// Small changes to a program, addressed so that several of them can be applied together.
#pragma once

#include <functional>

#include "generator/program/program.hpp"

namespace warpsmith {

struct Edit {
  /// Edits with the same site are alternatives. A pass lists its edits by rising site, and applying one leaves the
  /// edits before it in the list applicable.
  size_t site;
  /// May leave the program malformed, or throw MalformedProgram: the caller checks.
  std::function<void(Program&)> apply;
};

using Edits = std::vector<Edit>;

/// The site of a pass whose edits cannot be combined.
inline constexpr size_t kWholeProgram = 0;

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
