// What the files of spellings share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generator/cuda/program/spelling.hpp"

namespace warpsmith {

using Spellings = std::vector<Spelling>;
using Fit = std::optional<Form>;

void add_operation_spellings(Spellings& rows);
void add_object_spellings(Spellings& rows);
void add_record_spellings(Spellings& rows);
void add_function_spellings(Spellings& rows);
void add_statement_spellings(Spellings& rows);
void add_library_spellings(Spellings& rows);
void add_collective_spellings(Spellings& rows);

inline Spelling& row_named(Spellings& rows, std::string_view name) {
  return *std::ranges::find(rows, name, &Spelling::name);
}

/// An operation on one to four numbers, with no effect.
inline bool is_pure_operation(const Expr& e) {
  return e.kind == ExprKind::Apply && e.op->effect == Effect::Pure && e.op->passing.empty() && !e.args.empty() &&
         e.args.size() <= 4;
}

/// A number that is worked out, and not just read.
inline bool is_computed(const Expr& e) {
  return e.type.is_scalar() && (is_pure_operation(e) || e.kind == ExprKind::Cast || e.kind == ExprKind::Select);
}

/// The `+` of a bare `a + b` whose operands have its own type; empty for anything else.
inline std::string_view operator_sign(const Expr& e) {
  if (!is_pure_operation(e) || e.guarded || e.args.size() != 2 || e.type == Scalar::Bool || e.args[0].type != e.type ||
      e.args[1].type != e.type)
    return "";
  const std::string_view cuda = e.op->cuda;
  return cuda.size() == 9 && cuda.starts_with("{0} ") && cuda.ends_with(" {1}") ? cuda.substr(4, 1) : "";
}

/// Whether the place lies in the local, or is that local.
inline bool lies_in(const Expr& place, u32 local) { return is_place(place) && is_local(root_of(place), local); }

inline bool is_addressed(const Function& function, u32 local) {
  return any_expr(function.body,
                  [&](const Expr& e) { return e.kind == ExprKind::Address && lies_in(e.args[0], local); });
}

/// A local that a spelling may declare in its own way: no parameter, counter, pointer or record, and not volatile.
inline bool is_free_local(const Node& node) {
  const Variable& v = node.variable();
  return node.function != nullptr && node.id >= node.function->params && v.qualifier == Qualifier::None &&
         v.type.base().is_scalar() && v.type.scalar != Scalar::Approx &&
         !any_stmt(node.function->body,
                   [&](const Stmt& s) { return s.kind == StmtKind::For && is_local(s.exprs[0], node.id); });
}

inline bool is_free_scalar(const Node& node) { return node.variable().type.is_scalar() && is_free_local(node); }

/// A free array of one dimension that is only indexed.
inline bool is_free_array(const Node& node) {
  const Type& type = node.variable().type;
  return type.is_array() && type.dims[1] == 0 && is_free_local(node) &&
         !any_expr(node.function->body, [&](const Expr& e) {
           return e.kind != ExprKind::Index &&
                  std::ranges::any_of(e.args, [&](const Expr& arg) { return is_local(arg, node.id); });
         });
}

/// A row that has one form wherever its expression passes the test.
inline Spelling for_values(const char* name, const char* description, Feature feature, bool (*test)(const Expr&),
                           const Form& form) {
  return {name, description, feature, Node::Kind::Value,
          [test, form](const Node& node) { return test(*node.expr) ? Fit(form) : std::nullopt; }};
}

inline Spelling for_nodes(const char* name, const char* description, Feature feature, Node::Kind kind,
                          bool (*test)(const Node&), const Form& form) {
  return {name, description, feature, kind,
          [test, form](const Node& node) { return test(node) ? Fit(form) : std::nullopt; }};
}

}  // namespace warpsmith
