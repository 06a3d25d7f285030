// Finds out where a program is likely to stand a change. These are guesses from its text: the reference has the last
// word, so a wrong guess costs a mutant and nothing more.
#pragma once

#include <limits>

#include "generator/cuda/program/program.hpp"

namespace warpsmith::mutation {

/// What a function does with a local. Positions count the statements at the top of its body.
struct LocalUse {
  static constexpr size_t kNever = std::numeric_limits<size_t>::max();

  size_t first = kNever;  ///< Where it is first named.
  size_t last = 0;
  size_t ready = kNever;  ///< From here on, all of it is set.
  bool steers = false;    ///< An index or the end of a loop relies on its value.
};

/// A statement, and what holds just before it.
struct Site {
  u32 function = 0;
  Block* block = nullptr;
  size_t index = 0;
  size_t top = 0;  ///< The position of the outermost statement around it.
  u32 depth = 0;
  u32 trips = 1;
  std::vector<Expr> counters{};
  const Stmt* loop = nullptr;  ///< The innermost one around it.
  bool together = false;       ///< All threads of the block get here, once.
  bool open = true;            ///< Statements may be put before it.
  bool pinned = false;         ///< It sets something up, or writes it out.

  [[nodiscard]] Stmt& stmt() const { return (*block)[index]; }
};

/// An exact scalar that may take any other value.
struct Value {
  Expr* expr;
  size_t site;
  bool carried;  ///< It is the `a` or the `+` of `a = a + b`.
};

/// Its pointers hold until the program changes.
struct Analysis {
  std::vector<std::vector<LocalUse>> uses;  ///< By function and local.
  std::vector<Site> sites;
  std::vector<Value> values;
};

Analysis analyze(Program& program);

/// Whether the statement, or a function that it calls, waits for other threads or recurses. The control flow around
/// such a statement is left as it is.
bool needs_convergence(const Program& program, const Stmt& stmt);

/// Whether it is a step of a copy, a signal or a wait, or works on arrays. The accesses around it are made to fit it.
inline bool is_protocol(const Expr& e) {
  return e.op != nullptr && (e.op->effect == Effect::Sync || !e.op->passing.empty());
}

/// Whether the statement does nothing but wait for the threads of its block or warp.
inline bool is_barrier(const Program& program, const Stmt& s) {
  return s.kind == StmtKind::Eval && s.exprs[0].type == Scalar::Void && s.exprs[0].kind == ExprKind::Apply &&
         !is_protocol(s.exprs[0]) && needs_convergence(program, s);
}

/// About how often the body of the loop `block[index]` runs.
u32 trips_of(const Program& program, const Block& block, size_t index);

/// Whether `test` holds for the statement or for one inside it.
template <class Test>
bool holds(const Stmt& stmt, const Test& test) {
  if (test(stmt)) return true;
  for (const Block& block : stmt.blocks) {
    for (const Stmt& inner : block) {
      if (holds(inner, test)) return true;
    }
  }
  return false;
}

inline bool holds(const Stmt& stmt, StmtKind kind) {
  return holds(stmt, [kind](const Stmt& s) { return s.kind == kind; });
}

/// Whether the assignment is `a = a + b` or the like, which keeps the earlier value of `a` alive.
bool carries(const Stmt& assignment);

/// Whether the statement stores to a global of this storage.
bool stores_to(const Program& program, const Stmt& stmt, Storage storage);

/// Whether `variable`, a local or a global, is named in the tree.
bool names(const Expr& tree, const Expr& variable);

}  // namespace warpsmith::mutation
