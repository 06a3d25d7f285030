#include "generator/cuda/edit/complexity.hpp"

#include "generator/cuda/program/spelling.hpp"

namespace warpsmith {
namespace {

u64 bit_length(Bits value) {
  const auto high = static_cast<u64>(value >> 64);
  return high != 0 ? 64 + static_cast<u64>(std::bit_width(high))
                   : static_cast<u64>(std::bit_width(static_cast<u64>(value)));
}

u64 weight(const Type& type) {
  u64 cost = 4;
  if (type.scalar == Scalar::U32) cost = 0;
  if (type.scalar == Scalar::I32 || type.scalar == Scalar::Bool) cost = 1;
  if (type.scalar == Scalar::U64) cost = 2;
  if (type.scalar == Scalar::I64) cost = 3;
  return cost + (type.is_array() ? 20 : 0) + (type.record >= 0 ? 20 : 0) + (type.pointer ? 10 : 0);
}

u64 weight(const Operation& op) {
  if (op.name == "xor") return 16;
  if (op.name == "add") return 17;
  if (is_integer_operator(op.feature)) return op.feature == Feature::Division ? 24 : 19;
  return (op.cuda.empty() ? 34 : 26) + (op.effect != Effect::Pure ? 30 : 0) + (op.plain.empty() ? 0 : 10) +
         (op.passing.empty() ? 0 : 200);
}

/// A guard costs less than the step up to 64 bits. An optimizer narrows a widened operation, so a bug
/// behind it should reduce to the narrow one.
u64 weight_of_operation(const Expr& e) {
  const bool wide = e.type.is_int() && width(e.type.scalar) > 32;
  return weight(*e.op) + (e.guarded ? 8 : 0) + weight(e.type) + (wide ? 7 : 0);
}

/// A thread's element in a row of inputs reads as one name.
bool is_own_input(const Program& program, const Expr& e) {
  return e.kind == ExprKind::Index && e.args[0].kind == ExprKind::Index &&
         e.args[0].args[1].kind == ExprKind::Constant && e.args[1].kind == ExprKind::Builtin &&
         e.args[0].args[0].kind == ExprKind::Global && program.globals[e.args[0].args[0].id].storage == Storage::Input;
}

u64 weight(const Program& program, const Expr& e) {
  if (is_own_input(program, e)) return 12;
  u64 cost = 0;
  switch (e.kind) {
    case ExprKind::Constant: cost = 4; break;
    case ExprKind::Builtin: cost = static_cast<Builtin>(e.id) == Builtin::GlobalThread ? 7 : 8; break;
    case ExprKind::Local: cost = 9; break;
    case ExprKind::Global: cost = 10; break;
    case ExprKind::Cast: cost = 2; break;
    case ExprKind::Apply: cost = weight_of_operation(e); break;
    default: cost = e.kind == ExprKind::Call ? 60 : 20;
  }
  for (const Expr& arg : e.args) cost += weight(program, arg);
  return cost;
}

u64 weight(const Stmt& s) {
  const u64 pragma = s.is_loop() ? std::min(s.number, 2U) : 0;
  const bool otherwise = s.kind == StmtKind::If && !s.blocks[1].empty();
  return s.info().complexity + (20 * s.cases.size()) + (10 * pragma) + (otherwise ? 30 : 0);
}

}  // namespace

Complexity complexity(const Program& program) {
  Complexity total;
  auto declare = [&](const Variable& v) {
    total.code += v.qualifier != Qualifier::None || v.storage == Storage::DynamicShared ? 4 : 0;
    total.detail += 64 + v.type.count();
    for (const auto& list : v.data) {
      for (Bits value : list) total.detail += 1 + bit_length(value);
    }
  };
  for (const Variable& v : program.globals) declare(v);
  for (const Record& record : program.records) {
    for (const Field& f : record.fields)
      total.code += 6 + (f.bits != 0 ? 2 : 0) + (record.kind == RecordKind::Union ? 1 : 0);
  }
  for (const Function& function : program.functions) {
    total.detail += function.targets.size();
    total.code += 100 + (4 * function.params) + (function.inlining != Inlining::Default ? 4 : 0);
    for (const Variable& v : function.locals) {
      declare(v);
      total.code += weight(v.type);
    }
  }
  each_stmt(program, [&](const Stmt& s) {
    total.code += weight(s);
    for (const Expr& e : s.exprs) total.code += weight(program, e);
  });
  each_expr(program, [&](const Expr& e) {
    if (e.kind == ExprKind::Constant)
      total.detail += (4 * bit_length(e.value)) + static_cast<u64>(std::min<Bits>(e.value, 16));
    if (e.kind == ExprKind::Local) total.detail += e.id;
  });
  each_node(program, [&](const Node&, const Spelling* spelling) { total.code += spelling != nullptr ? 40 : 0; });
  total.code += program.cpp20 ? 4 : 0;
  const Shape& shape = program.shape;
  total.code += (program.launch_bounds[0] != 0 ? 4 : 0) + (shape.block[0] != shape.block_threads() ? 4 : 0);
  total.detail += u64{shape.threads()} * program.input_sets;
  return total;
}

}  // namespace warpsmith
