#include "generator/cuda/program/build.hpp"

#include <fmt/format.h>

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// A vector that takes its elements by move, which a braced list cannot.
template <class T, class... More>
std::vector<T> moved(T first, More... more) {
  std::vector<T> list;
  list.reserve(1 + sizeof...(more));
  list.push_back(std::move(first));
  (list.push_back(std::move(more)), ...);
  return list;
}

Expr conversion_row(Scalar type, Expr value) {
  return operate_guarded(fmt::format("to_{}", info(type).name), moved(std::move(value)));
}

}  // namespace

Expr constant(Scalar type, i128 value) {
  return {.type = type, .value = low_bits(static_cast<Bits>(value), width(type))};
}
Expr local(const Function& function, u32 id) {
  return {.kind = ExprKind::Local, .id = id, .type = function.locals.at(id).type};
}
Expr global(const Program& program, u32 id) {
  return {.kind = ExprKind::Global, .id = id, .type = program.globals.at(id).type};
}
Expr builtin(Builtin which) { return {.kind = ExprKind::Builtin, .id = static_cast<u32>(which), .type = Scalar::U32}; }

Expr operate(const Operation& op, std::vector<Expr> args) {
  return {.kind = ExprKind::Apply, .type = op.result, .op = &op, .args = std::move(args)};
}

Expr operate(std::string_view name, std::vector<Expr> args) {
  std::vector<Scalar> params;
  params.reserve(args.size());
  for (const Expr& arg : args) params.push_back(arg.type.scalar);
  const Operation* op = find_operation(name, params);
  if (op == nullptr) {
    std::string types;
    for (Scalar param : params) types += fmt::format(" {}", info(param).name);
    throw MalformedProgram(fmt::format("there is no operation ({}{})", name, types));
  }
  return operate(*op, std::move(args));
}

Expr operate_guarded(std::string_view name, std::vector<Expr> args) {
  Expr result = operate(name, std::move(args));
  result.guarded = static_cast<bool>(result.op->defined);
  return result;
}

Expr cast(const Type& type, Expr value) {
  if (value.type == type) return value;
  if (value.kind == ExprKind::Constant) {
    return {.type = type, .value = convert_integer(value.value, value.type.scalar, type.scalar)};
  }
  // A cast in between changes nothing if it keeps all the bits that are wanted.
  if (value.kind == ExprKind::Cast && type.is_int() && value.type.is_int() &&
      width(value.type.scalar) >= width(type.scalar)) {
    return cast(type, std::move(value.args[0]));
  }
  return {.kind = ExprKind::Cast, .type = type, .args = moved(std::move(value))};
}

Expr convert(Scalar type, Expr value) {
  using enum Scalar;
  const Scalar from = value.type.scalar;
  if (from == type) return value;
  if (from == F16 || from == BF16) return convert(type, conversion_row(F32, std::move(value)));
  if (type == F16 || type == BF16) return conversion_row(type, convert(F32, std::move(value)));
  if (type == Approx) return conversion_row(type, convert(I32, std::move(value)));
  if (!is_float(from) && !is_float(type)) return cast(type, std::move(value));
  auto has_rows = [](Scalar s) { return is_float(s) || (s >= I32 && s <= U128); };
  if (has_rows(from) && has_rows(type)) return conversion_row(type, std::move(value));
  return convert(type, convert(I32, std::move(value)));
}

Expr as_integer(Expr value) {
  const Scalar type = value.type.scalar;
  if (type == Scalar::Bool || is_integer(type)) return value;
  return operate_guarded("to_bits", moved(is_float(type) ? std::move(value) : convert(Scalar::F32, std::move(value))));
}

Expr select(Expr condition, Expr then, Expr otherwise) {
  const Type type = then.type;
  return {.kind = ExprKind::Select,
          .type = type,
          .args = moved(std::move(condition), std::move(then), std::move(otherwise))};
}

Expr index(Expr base, Expr position) {
  const Type type = base.type.element();
  return {.kind = ExprKind::Index, .type = type, .args = moved(std::move(base), std::move(position))};
}

Expr field(const Program& program, Expr base, u32 id) {
  const Type type = program.record(base.type).fields.at(id).type;
  return {.kind = ExprKind::Field, .id = id, .type = type, .args = moved(std::move(base))};
}

Expr address(const Program& program, Expr place) {
  const Type type = place.type.pointer_to(is_readonly_place(program, place));
  return {.kind = ExprKind::Address, .type = type, .args = moved(std::move(place))};
}

Expr call(const Program& program, u32 function, std::vector<Expr> args) {
  return {
      .kind = ExprKind::Call, .id = function, .type = program.functions.at(function).result, .args = std::move(args)};
}

Stmt assign(Expr place, Expr value) {
  return {.kind = StmtKind::Assign, .exprs = moved(std::move(place), std::move(value))};
}
Stmt evaluate(Expr effect) { return {.kind = StmtKind::Eval, .exprs = moved(std::move(effect))}; }

Stmt if_then(Expr condition, Block then, Block otherwise) {
  return {.kind = StmtKind::If,
          .exprs = moved(std::move(condition)),
          .blocks = moved(std::move(then), std::move(otherwise))};
}

Stmt for_loop(Expr counter, Expr start, Expr condition, Expr next, Block body) {
  return {.kind = StmtKind::For,
          .exprs = moved(std::move(counter), std::move(start), std::move(condition), std::move(next)),
          .blocks = moved(std::move(body))};
}

Stmt counted_loop(const Expr& counter, u32 count, Block body) {
  const Scalar type = counter.type.scalar;
  return for_loop(counter, constant(type, 0), operate("lt", {counter, constant(type, count)}),
                  operate("add", {counter, constant(type, 1)}), std::move(body));
}

Stmt barrier() { return evaluate(operate("syncthreads", {})); }

Expr add_local(Function& function, const Type& type) {
  function.locals.push_back({.type = type});
  return local(function, static_cast<u32>(function.locals.size() - 1));
}

Expr add_global(Program& program, Variable variable) {
  program.globals.push_back(std::move(variable));
  return global(program, static_cast<u32>(program.globals.size() - 1));
}

Expr add_opaque(Program& program, Scalar type, Bits value) {
  return add_global(
      program, {.type = type, .storage = Storage::Param, .data = std::vector(program.input_sets, std::vector{value})});
}

}  // namespace warpsmith
