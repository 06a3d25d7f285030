// Traversals of the tree, and small questions about its nodes. Each traversal works on const and mutable trees.
#pragma once

#include <concepts>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

template <class T, class Node>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Node>;

/// Visits each statement before those inside it.
template <MaybeConst<Block> B, class Visit>
void each_stmt(B& block, const Visit& visit) {
  for (auto& stmt : block) {
    visit(stmt);
    for (auto& inner : stmt.blocks) each_stmt(inner, visit);
  }
}

template <MaybeConst<Program> P, class Visit>
void each_stmt(P& program, const Visit& visit) {
  for (auto& function : program.functions) each_stmt(function.body, visit);
}

/// Visits each expression after its operands, so the visitor may replace it.
template <MaybeConst<Expr> E, class Visit>
void each_expr(E& expr, const Visit& visit) {
  for (auto& arg : expr.args) each_expr(arg, visit);
  visit(expr);
}

template <MaybeConst<Stmt> S, class Visit>
void each_expr(S& stmt, const Visit& visit) {
  for (auto& expr : stmt.exprs) each_expr(expr, visit);
  for (auto& block : stmt.blocks) {
    for (auto& inner : block) each_expr(inner, visit);
  }
}

template <class Tree, class Visit>
  requires MaybeConst<Tree, Block> || MaybeConst<Tree, Program>
void each_expr(Tree& tree, const Visit& visit) {
  each_stmt(tree, [&](auto& stmt) {
    for (auto& expr : stmt.exprs) each_expr(expr, visit);
  });
}

/// Visits each block after those inside it, so the visitor may insert and erase statements.
template <MaybeConst<Block> B, class Visit>
void each_block(B& block, const Visit& visit) {
  for (auto& stmt : block) {
    for (auto& inner : stmt.blocks) each_block(inner, visit);
  }
  visit(block);
}

template <class Tree, class Test>
bool any_expr(const Tree& tree, const Test& test) {
  bool found = false;
  each_expr(tree, [&](const Expr& expr) { found = found || test(expr); });
  return found;
}

template <class Tree, class Test>
bool any_stmt(const Tree& tree, const Test& test) {
  bool found = false;
  each_stmt(tree, [&](const Stmt& stmt) { found = found || test(stmt); });
  return found;
}

template <class Tree>
size_t count_statements(const Tree& tree) {
  size_t count = 0;
  each_stmt(tree, [&](const Stmt& stmt) { count += stmt.kind == StmtKind::Label ? 0 : 1; });
  return count;
}

inline bool is_place(const Expr& e) {
  return e.kind == ExprKind::Local || e.kind == ExprKind::Global || e.kind == ExprKind::Index ||
         e.kind == ExprKind::Field;
}

inline bool is_local(const Expr& e, u32 id) { return e.kind == ExprKind::Local && e.id == id; }

inline bool has_effect(const Expr& e) {
  return e.kind == ExprKind::Call || (e.kind == ExprKind::Apply && e.op->effect != Effect::Pure);
}

/// Whether the grid is launched as one cluster.
inline bool is_cluster(const Program& program) {
  return any_expr(program, [](const Expr& e) { return e.op != nullptr && e.op->scope == SyncScope::Cluster; });
}

/// Whether the statement's first expression is a place that it writes.
inline bool assigns(const Stmt& s) { return s.info().assigns; }

inline bool ends_kernel(const Stmt& s) { return s.info().ends_kernel; }

/// The variable that a place lies in, or the indexing of a pointer through which it is reached.
inline const Expr& root_of(const Expr& place) {
  const bool inside = place.kind == ExprKind::Field || (place.kind == ExprKind::Index && place.args[0].type.is_array());
  return inside ? root_of(place.args[0])
                : place;  // NOLINT(bugprone-return-const-ref-from-parameter): a part of the tree.
}

inline bool is_readonly_place(const Program& program, const Expr& place) {
  const Expr& root = root_of(place);
  if (root.kind == ExprKind::Global) return is_readonly(program.globals.at(root.id).storage);
  return root.kind == ExprKind::Index && root.args[0].type.readonly;
}

/// The variable that a place lies in; null if it is reached through a pointer.
inline const Variable* variable_of(const Program& program, const Function& function, const Expr& place) {
  const Expr& root = root_of(place);
  if (root.kind == ExprKind::Global) return &program.globals.at(root.id);
  return root.kind == ExprKind::Local ? &function.locals.at(root.id) : nullptr;
}

}  // namespace warpsmith
