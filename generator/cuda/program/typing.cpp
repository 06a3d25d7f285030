#include "generator/cuda/program/typing.hpp"

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

bool is_number(const Type& type) { return type.is_int() || type == Scalar::Bool; }

/// A pointer would lose the qualifier, the width of a bit-field or the check of a union's active member.
bool addressable(const Program& program, const Function& function, const Expr& place) {
  if (!is_place(place)) return false;
  for (const Expr* e = &place; e != &root_of(place); e = e->args.data()) {
    if (e->kind != ExprKind::Field) continue;
    const Record& record = program.record(e->args[0].type);
    if (record.kind == RecordKind::Union || record.fields[e->id].bits != 0) return false;
  }
  const Variable* variable = variable_of(program, function, place);
  return variable == nullptr || variable->qualifier != Qualifier::Volatile;
}

Type derive_apply(const Expr& e) {
  require(e.op != nullptr && e.args.size() == e.op->params.size(), "an operation has the wrong number of operands");
  for (size_t i = 0; i < e.args.size(); ++i) {
    const Type param = e.op->params[i];
    const bool only_read = passing_of(*e.op, i).is_const();
    require(assignable(takes_pointer(*e.op, i) ? param.pointer_to(only_read) : param, e.args[i].type),
            "an operand has the wrong type");
  }
  require(!e.guarded || e.op->defined, "an operation that is always defined has a guard");
  return e.op->result;
}

Type derive_cast(const Expr& e) {
  const Type& from = e.args[0].type;
  if (e.type.is_pointer() && from.is_pointer()) {
    require(e.type.element().is_int() && from.element().is_int() && e.type.readonly == from.readonly &&
                (e.type.scalar == Scalar::U8) != (from.scalar == Scalar::U8),
            "a pointer is cast to something other than its bytes or back");
  } else {
    require(is_number(e.type) && is_number(from), "a cast is not between integers");
  }
  return e.type;
}

Type derive_call(const Program& program, const Function& caller, const Expr& e) {
  require(e.id + 1 < program.functions.size() && &program.functions[e.id] <= &caller, "a call names a later function");
  const Function& callee = program.functions[e.id];
  require(&callee != &caller || callee.inlining != Inlining::Always, "a forceinline function is recursive");
  require(e.args.size() == callee.params, "a call has the wrong number of arguments");
  for (size_t i = 0; i < e.args.size(); ++i) {
    const Expr& arg = e.args[i];
    require(assignable(callee.locals.at(i).type, arg.type), "an argument has the wrong type");
    require(!arg.type.is_array() || (arg.kind == ExprKind::Local && addressable(program, caller, arg)),
            "an array argument is not a plain local");
  }
  return callee.result;
}

size_t arity(const Expr& e) {
  using enum ExprKind;
  if (e.kind == Apply || e.kind == Call) return e.args.size();
  if (e.kind == Select) return 3;
  if (e.kind == Index) return 2;
  return e.kind == Cast || e.kind == Field || e.kind == Address ? 1 : 0;
}

}  // namespace

bool assignable(const Type& to, const Type& from) {
  return to == from || (to.is_pointer() && from.is_pointer() && to.readonly && to.element() == from.element());
}

Type derive_type(const Program& program, const Function& function, const Expr& e) {
  require(e.args.size() == arity(e), "an expression has the wrong number of operands");
  for (const Expr& arg : e.args) require(!has_effect(arg), "an effect stands inside an expression");
  switch (e.kind) {
    case ExprKind::Constant: {
      const Scalar s = e.type.scalar;
      require((is_number(e.type) || (e.type.is_scalar() && is_float(s))) && e.value == low_bits(e.value, width(s)),
              "a constant does not fit its type");
      require(!is_float(s) || is_finite(s, e.value), "a floating-point constant is not finite");
      return e.type;
    }
    case ExprKind::Local:
      require(e.id < function.locals.size(), "a local is not declared");
      return function.locals[e.id].type;
    case ExprKind::Global:
      require(e.id < program.globals.size(), "a global is not declared");
      require(&function == &program.kernel() || program.globals[e.id].storage == Storage::Constant,
              "a function uses a global that only the kernel can see");
      return program.globals[e.id].type;
    case ExprKind::Builtin: require(e.id < kBuiltinNames.size(), "a built-in variable is unknown"); return Scalar::U32;
    case ExprKind::Apply: return derive_apply(e);
    case ExprKind::Cast: return derive_cast(e);
    case ExprKind::Select:
      require(e.args[0].type == Scalar::Bool && e.args[1].type == e.args[2].type &&
                  (e.args[1].type.is_scalar() || e.args[1].type.is_pointer()),
              "a select has the wrong types");
      return e.args[1].type;
    case ExprKind::Index:
      require(e.args[0].type.is_array() || e.args[0].type.is_pointer(), "what is indexed is no array or pointer");
      require(e.args[1].type.is_int() && width(e.args[1].type.scalar) <= 64, "an index is no integer of up to 64 bits");
      return e.args[0].type.element();
    case ExprKind::Field:
      require(e.args[0].type.is_record() && e.id < program.record(e.args[0].type).fields.size(),
              "there is no such field");
      return program.record(e.args[0].type).fields[e.id].type;
    case ExprKind::Address:
      require(addressable(program, function, e.args[0]) && !e.args[0].type.is_array() && !e.args[0].type.pointer,
              "an address is taken of something that has none");
      return e.args[0].type.pointer_to(is_readonly_place(program, e.args[0]));
    case ExprKind::Call: return derive_call(program, function, e);
  }
  throw MalformedProgram("an expression is of no known kind");
}

void infer_types(Program& program) {
  for (Function& function : program.functions) {
    each_expr(function.body, [&](Expr& e) { e.type = derive_type(program, function, e); });
  }
}

}  // namespace warpsmith
