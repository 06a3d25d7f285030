// Reduction passes on expressions, their guards and their constants.
#include <algorithm>
#include <set>

#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"
#include "generator/cuda/reference/reference.hpp"

namespace warpsmith::passes {
namespace {

using enum Scalar;

Edit replace(size_t site, Expr with) {
  return edit_value(site, [with = std::move(with)](Program&, Expr& e) { e = with; });
}

bool is_exact(const Type& type) { return type.is_scalar() && type != Void && type != Approx; }
bool has_literals(const Type& type) { return type.is_int() || type == Bool || type == F32 || type == F64; }

/// This thread's element of a new row of inputs.
Expr add_input_row(Program& program, Scalar type, const std::vector<Bits>& values) {
  const Scalar stored = is_float(type) ? type : (width(type) <= 32 ? U32 : as_unsigned(type));
  const u32 threads = program.shape.threads();
  auto buffer = std::ranges::find_if(program.globals, [&](const Variable& v) {
    return v.storage == Storage::Input && v.type.base() == stored && v.type.dims[1] == threads;
  });
  if (buffer == program.globals.end()) {
    buffer = program.globals.insert(buffer,
                                    {.type = Type(stored).array(0, threads), .storage = Storage::Input, .data = {{}}});
  }
  buffer->data[0].insert(buffer->data[0].end(), values.begin(), values.end());
  const u32 row = buffer->type.dims[0]++;
  const Expr rows = global(program, static_cast<u32>(buffer - program.globals.begin()));
  return cast(type, index(index(rows, number(row)), builtin(Builtin::GlobalThread)));
}

std::vector<Bits> or_zero(const std::vector<std::optional<Bits>>& values) {
  std::vector<Bits> filled;
  filled.reserve(values.size());
  for (const auto& value : values) filled.push_back(value.value_or(0));
  return filled;
}

/// Visits the kernel's values with what each thread had there. An input can hold that only if there is one input set.
template <class Visit>
void each_traced_value(const Program& program, const Visit& visit) {
  Trace trace;
  if (program.input_sets != 1 || !run_reference(program, &trace)) return;
  each_value_site(program, [&](size_t site, const Function& function, const Expr& e) {
    const auto seen = trace.find(&e);
    if (&function == &program.kernel() && seen != trace.end()) visit(site, e, seen->second);
  });
}

/// The type in which plain operators can compute an integer's bits with no guard.
Scalar wrapping_type(Scalar type) { return width(type) < 32 ? U32 : as_unsigned(type); }

/// Operands, and their operands, that can stand in for the expression.
void offer_parts(size_t site, const Expr& whole, const Expr& part, int depth, Edits& edits) {
  for (const Expr& arg : part.args) {
    if (arg.type == whole.type) {
      edits.push_back(replace(site, arg));
    } else if (is_exact(whole.type) && is_exact(arg.type) && arg.kind != ExprKind::Constant && !is_place(part)) {
      edits.push_back(replace(site, convert(whole.type.scalar, arg)));
    }
    if (depth > 1 && !is_place(arg)) offer_parts(site, whole, arg, depth - 1, edits);
  }
}

/// The same operands under a plainer operation, so that only operations that matter stay.
void offer_plainer(size_t site, const Expr& e, Edits& edits) {
  if (e.guarded) edits.push_back(edit_value(site, [](Program&, Expr& x) { x.guarded = false; }));
  if (e.op->effect == Effect::Atomic && !e.op->body.empty()) {
    const std::string plain = e.op->name.substr(0, e.op->name.rfind('_'));
    if (const Operation* op = find_operation(plain, std::span(e.op->params).first(2)))
      edits.push_back(replace(site, operate(*op, {e.args[0], e.args[1]})));
  }
  if (e.op->effect != Effect::Pure || !e.type.is_int()) return;
  // The same operation without a sign or on fewer bits needs fewer guards and casts.
  for (Scalar type : {U32, I32, as_unsigned(e.type.scalar), U64}) {
    std::vector<Expr> args;
    std::vector<Scalar> params;
    for (const Expr& arg : e.args) {
      args.push_back(arg.type == e.type ? cast(type, arg) : arg);
      params.push_back(args.back().type.scalar);
    }
    const Operation* op = find_operation(e.op->name, params);
    if (op != nullptr && op != e.op && is_integer(op->result))
      edits.push_back(replace(site, cast(e.type, operate(*op, args))));
  }
  const Scalar wide = wrapping_type(e.type.scalar);
  // There are many ways to write a negation, and one bug in how it is compiled should reduce to one core.
  const auto variable = std::ranges::find_if(e.args, [](const Expr& arg) { return arg.kind != ExprKind::Constant; });
  if (is_integer_arithmetic(e.op->feature) && variable != e.args.end() &&
      std::ranges::count(e.args, ExprKind::Constant, &Expr::kind) == 1) {
    edits.push_back(replace(site, cast(e.type, operate("neg", {cast(wide, *variable)}))));
  }
  for (size_t second = 1; second < e.args.size() && e.op->name != "xor"; ++second) {
    for (const char* name : {"xor", "add"}) {
      edits.push_back(
          replace(site, cast(e.type, operate(name, {convert(wide, e.args[0]), convert(wide, e.args[second])}))));
    }
  }
}

}  // namespace

Edits read_values_from_inputs(const Program& program) {
  Edits edits;
  each_traced_value(program, [&](size_t site, const Expr& e, const auto& seen) {
    if (!has_literals(e.type) || e.kind == ExprKind::Constant) return;
    for (const auto& values : std::set{or_zero(seen.first), or_zero(seen.last)}) {
      edits.push_back(edit_value(site, [values](Program& p, Expr& x) { x = add_input_row(p, x.type.scalar, values); }));
    }
  });
  return edits;
}

Edits compute_values_plainly(const Program& program) {
  Edits edits;
  each_traced_value(program, [&](size_t site, const Expr& e, const auto& seen) {
    if (e.kind != ExprKind::Apply || !e.type.is_int() || has_effect(e) || is_integer_operator(e.op->feature)) return;
    const Scalar wide = wrapping_type(e.type.scalar);
    for (const bool negates : {false, true}) {
      std::vector<Bits> values = or_zero(seen.last);
      for (Bits& value : values) value = low_bits(negates ? -value : value - 1, width(wide));
      edits.push_back(edit_value(site, [=](Program& p, Expr& x) {
        const Expr input = add_input_row(p, wide, values);
        x = cast(x.type, negates ? operate("neg", {input}) : operate("add", {input, constant(wide, 1)}));
      }));
    }
  });
  return edits;
}

Edits simplify_expressions(const Program& program) {
  Trace trace;
  run_reference(program, &trace);
  Edits edits;
  each_value_site(program, [&](size_t site, const Function& function, const Expr& e) {
    if (e.kind == ExprKind::Constant) return;
    if (has_literals(e.type)) {
      // Zero, and what one thread saw. A place that no thread reaches gets one as well.
      std::set<Bits> values{0, 1};
      if (const auto seen = trace.find(&e); seen != trace.end() && e.type != Bool)
        values = {0, or_zero(seen->second.last).back()};
      for (Bits value : values) edits.push_back(replace(site, {.type = e.type, .value = value}));
    }
    offer_parts(site, e, e, 2, edits);
    if (e.type == Approx) edits.push_back(replace(site, convert(Approx, constant(I32, 1))));
    if (e.type.is_int()) edits.push_back(replace(site, cast(e.type, builtin(Builtin::GlobalThread))));
    if (e.kind == ExprKind::Apply) offer_plainer(site, e, edits);
    // One variable for two lets the other's assignments go.
    for (u32 id = 0; e.kind == ExprKind::Local && id < std::min(e.id, 4U); ++id) {
      if (function.locals[id].type == e.type) edits.push_back(replace(site, local(function, id)));
    }
  });
  return edits;
}

Edits simplify_constants(const Program& program) {
  Edits edits;
  each_value_site(program, [&](size_t site, const Function&, const Expr& e) {
    if (e.kind != ExprKind::Constant || e.type == Bool) return;
    std::vector<Bits> values{0, 1, 2, e.value / 2, e.value & 0xff, e.value & 0xffff, e.value - 1};
    if (!e.type.is_int()) values = {0, e.type == F32 ? to_bits(1.0F) : to_bits(1.0)};
    if (e.value > 16) values.pop_back();
    for (Bits value : std::set(values.begin(), values.end())) {
      if (value < e.value) edits.push_back(replace(site, {.type = e.type, .value = value}));
    }
  });
  return edits;
}

}  // namespace warpsmith::passes
