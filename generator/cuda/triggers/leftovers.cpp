#include "generator/cuda/triggers/leftovers.hpp"

#include <algorithm>

#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

constexpr u32 kLargeParameterBytes = 64;

bool is_unrolled_in_part(const Stmt& loop) {
  auto varies = [&](const Expr& e) { return e.args.empty() && e.kind != ExprKind::Constant && e != loop.exprs[0]; };
  return loop.kind == StmtKind::For && loop.number > 1 && loop.number != kUnrollFully &&
         std::ranges::none_of(loop.exprs, [&](const Expr& e) { return any_expr(e, varies); });
}

/// A GPU has no such instruction, so ptxas writes a loop of its own.
bool is_wide_shared_atomic(const Program& program, const Expr& e) {
  if (e.kind != ExprKind::Apply || e.op->effect != Effect::Atomic || e.args[0].kind != ExprKind::Address) return false;
  const Expr& cell = root_of(e.args[0].args[0]);
  return width(e.op->params[0]) > 32 && cell.kind == ExprKind::Global && is_shared(program.globals[cell.id].storage);
}

bool has_varying_mask(const Expr& e) {
  return e.kind == ExprKind::Apply && e.op->effect == Effect::Warp && e.op->aligned == 0 && !e.args.empty() &&
         e.args[0].kind != ExprKind::Constant;
}

/// A call passes it in a whole register.
bool reads_narrow_parameter(const Function& function) {
  return any_expr(function.body, [&](const Expr& e) {
    const bool is_part = is_place(e) && root_of(e).kind == ExprKind::Local && root_of(e).id < function.params;
    return is_part && e.type.is_int() && width(e.type.scalar) < 32;
  });
}

bool is_large_parameter(const Program& program, const Variable& v) {
  return v.storage == Storage::Param && layout_of(program, v.type).size > kLargeParameterBytes;
}

}  // namespace

Traits leftovers_of(const Program& program) {
  Traits found;
  auto note = [&](bool occurs, const std::string& name) {
    if (occurs) found.insert(name);
  };
  each_stmt(program, [&](const Stmt& s) { note(is_unrolled_in_part(s), kUnrolledInPart); });
  each_expr(program, [&](const Expr& e) {
    note(is_wide_shared_atomic(program, e), "wide-shared-atomic");
    note(has_varying_mask(e), kVaryingMask);
    // Its trait is that of an operator, which would have taken its place if that failed too.
    if (e.kind == ExprKind::Apply && !e.op->ptx.empty()) note(!is_intrinsic(trait_of(e)), e.op->name);
  });
  const bool has_table = std::ranges::any_of(program.functions, [](const Function& f) { return !f.targets.empty(); });
  for (const Function& function : program.functions)
    note((has_table || function.inlining == Inlining::Never) && reads_narrow_parameter(function), "narrow-parameter");
  for (const Variable& v : program.globals) note(is_large_parameter(program, v), "large-parameter");
  return found;
}

}  // namespace warpsmith
