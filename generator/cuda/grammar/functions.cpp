// Device functions and calls. A function is made before the kernel; a caller fills its parameters from what it has.
#include "generator/cuda/grammar/workspace.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

constexpr u32 kMaxRecursion = 4;

struct Signature {
  Type result;
  std::vector<std::pair<Parameter, Type>> params;
  bool cooperative = false;
};

Signature random_signature(Context& g, bool recursive) {
  const Policy& p = g.policy;
  Signature s{.result = p.any_type(g.random), .params = {}};
  if (recursive) s.params.push_back({{Parameter::Depth}, U32});
  s.params.push_back({{Parameter::Value}, U32});
  for (u32 n = g.random.below(3); n > 0; --n) s.params.push_back({{Parameter::Value}, p.any_type(g.random)});
  if ((p.has(Feature::Array) || p.has(Feature::Pointer)) && g.random.percent(70)) {
    const Type element = p.integer_type(g.random, 64);
    const u32 extent = g.random.between(1, 5);
    if (g.random.percent(35)) {
      s.params.push_back({{Parameter::Whole}, element.array(extent + 1)});
    } else {
      s.params.push_back({{Parameter::Elements, extent}, element.pointer_to()});
    }
  }
  if (!g.program.records.empty() && g.random.percent(70)) {
    const Type record = Type::of_record(g.random.below(g.program.records.size()));
    const bool view = has_pointer_field(g.program, record);
    s.params.push_back({{view ? Parameter::View : Parameter::Whole}, record});
    if (!view && g.random.percent(50)) s.result = record;
  }
  if (p.has(Feature::PointerField) && g.random.percent(80))
    s.params.push_back({{Parameter::View}, declare_view_type(g)});
  s.cooperative = !recursive && p.has(Feature::Barrier) && g.random.percent(50);
  if (s.cooperative) s.params.push_back({{Parameter::Exchange}, Type(g.exchanged_type).pointer_to()});
  if (!recursive && p.has_hardware() && g.random.percent(70)) {
    s.cooperative = s.cooperative || g.random.percent(50);
    for (Part part : {Part::Tile, Part::Source, Part::Target, Part::Gates}) {
      s.params.push_back({{.kind = Parameter::Workspace, .part = part},
                          Type(part == Part::Gates ? U64 : U32).pointer_to(part == Part::Source)});
    }
  }
  return s;
}

void declare_parameter(Context& g, const Parameter& param, const Type& type) {
  const Expr ref = add_local(g.function, type);
  ++g.function.params;
  switch (param.kind) {
    case Parameter::Value: return g.vars.push_back({ref});
    case Parameter::Depth: return g.scope.ranged.push_back({ref, kMaxRecursion});
    case Parameter::Workspace: g.workspace.at(static_cast<size_t>(param.part)) = ref; return;
    case Parameter::View:
      for (const Expr& one : leaves_of(g, ref)) g.scope.objects.push_back({.base = one});
      return;
    case Parameter::Exchange:
      return g.scope.objects.push_back({.base = ref,
                                        .access = Access::Owned,
                                        .extent = g.program.shape.block_threads(),
                                        .slot = thread(),
                                        .exchanged = true});
    default: return g.scope.objects.push_back({.base = ref, .extent = param.extent});
  }
}

/// Folds all that the function has computed into its result.
Block final_return(Context& g) {
  const Type& result = g.function.result;
  const auto records = objects_where(g, [](const Object& o) { return o.base.type.is_record(); });
  const Expr sum = result.is_record() ? place_in(g, records.back()) : convert(result.scalar, g.vars[0].ref);
  Expr value = sum;
  for (const Var& var : std::span(g.vars).subspan(result.is_record() ? 0 : 1))
    value = combine(g, std::move(value), var.ref);
  if (result.is_record())
    return {assign(sum, std::move(value)), {.kind = StmtKind::Return, .exprs = {records.back().base}}};
  for (const Expr& one : records.empty() ? std::vector<Expr>{} : leaves_of(g, records[0].base))
    value = combine(g, std::move(value), one);
  return {{.kind = StmtKind::Return, .exprs = {std::move(value)}}};
}

/// An object of the caller for a parameter; of type void if there is none.
Expr object_for(Context& g, const Parameter& param, const Type& type) {
  if (param.kind == Parameter::View) {
    const auto found = std::ranges::find(g.views, type, &Expr::type);
    return found != g.views.end() ? *found : Expr{};
  }
  const bool elements = param.kind == Parameter::Elements;
  const auto fitting = objects_where(g, [&](const Object& o) {
    const Type& own = o.base.type;
    if (o.access != Access::Private || !o.addressable || o.base.kind != ExprKind::Local) return false;
    return elements ? own.is_array() && own.element() == type.element() && own.dims[0] >= param.extent : own == type;
  });
  if (fitting.empty()) return {};
  const Expr& base = g.random.pick(fitting).base;
  return elements ? address(g.program, index(base, in_range(g, base.type.dims[0] - param.extent + 1))) : base;
}

Block call_with(Context& g, const Callee& callee, const Function& function, const std::optional<Expr>& depth) {
  std::vector<Expr> args;
  if (!function.targets.empty()) args.push_back(cast(U32, in_range(g, static_cast<u32>(function.targets.size()))));
  for (const Parameter& param : callee.params) {
    const Type type = function.locals[args.size()].type;
    Expr arg;
    if (param.kind == Parameter::Value) {
      arg = expression(g, type.scalar, g.random.below(2));
    } else if (param.kind == Parameter::Depth) {
      arg = depth ? *depth : operate("rem", {expression(g, U32, 0), number(kMaxRecursion)});
    } else if (param.kind == Parameter::Workspace) {
      if (may_claim(g)) arg = address(g.program, index(workspace_part(g, param.part), number(0)));
    } else if (param.kind == Parameter::Exchange) {
      const auto homes = objects_where(g, [&](const Object& o) {
        return o.exchanged && o.addressable && o.access == Access::Owned && o.slot == thread() &&
               o.base.type.scalar == type.scalar;
      });
      if (!homes.empty()) arg = address(g.program, index(homes[0].base, number(0)));
    } else {
      // A recursive call passes its own pointer on.
      arg = depth ? local(g.function, static_cast<u32>(args.size())) : object_for(g, param, type);
    }
    if (arg.type == Void) return {};
    args.push_back(std::move(arg));
  }
  Expr invocation{.kind = ExprKind::Call, .id = callee.id, .type = function.result, .args = std::move(args)};
  if (!function.result.is_record()) return keep_result(g, std::move(invocation));
  const auto homes =
      objects_where(g, [&](const Object& o) { return o.access == Access::Private && o.base.type == function.result; });
  return {assign(g.random.pick(homes).base, std::move(invocation))};
}

Callee make_function(Context& g, const Signature& signature, u32 size, Inlining inlining) {
  Callee callee{.id = static_cast<u32>(g.program.functions.size()), .params = {}, .cooperative = signature.cooperative};
  g.function = {.result = signature.result, .inlining = inlining};
  g.vars.clear();
  g.workspace = {};
  g.scope = {.together = signature.cooperative ? Together::Block : Together::Thread,
             .trips = 6,
             .depth = 1,
             .may_return = !signature.cooperative};
  g.budget = static_cast<i32>(size);
  for (const auto& [param, type] : signature.params) {
    callee.params.push_back(param);
    declare_parameter(g, param, type);
  }
  const Scalar own = g.policy.any_type(g.random);
  declare_var(g, own, expression(g, own, 1));
  Block body = signature.cooperative ? exchange(g) : Block{};
  if (g.workspace[0]) append(body, hardware_statement(g));
  append(body, statements(g, size));
  if (callee.params[0].kind == Parameter::Depth) {
    const Expr depth = local(g.function, 0);
    Block again = call_with(g, callee, Function(g.function), operate("sub", {depth, number(1)}));
    body.insert(g.random.percent(50) ? body.begin() : body.end(),
                if_then(operate("gt", {depth, number(0)}), std::move(again)));
  }
  append(body, final_return(g));
  g.function.body = std::exchange(g.prologue, {});
  append(g.function.body, std::move(body));
  g.program.functions.push_back(std::exchange(g.function, {}));
  return callee;
}

Callee make_table(Context& g, u32 size) {
  const Signature signature = random_signature(g, false);
  Function table{.result = signature.result, .params = 1, .locals = {{.type = U32}}};
  for (const auto& [param, type] : signature.params) table.locals.push_back({.type = type});
  table.params = static_cast<u32>(table.locals.size());
  Signature divergent = signature;
  divergent.cooperative = false;
  Callee callee{};
  for (u32 n = g.random.between(2, 3); n > 0; --n) {
    callee = make_function(g, divergent, (size + 1) / 2, Inlining::Default);
    table.targets.push_back(callee.id);
  }
  callee.id = static_cast<u32>(g.program.functions.size());
  g.program.functions.push_back(std::move(table));
  return callee;
}

}  // namespace

void declare_functions(Context& g, u32 budget) {
  const Policy& p = g.policy;
  g.in_kernel = false;
  const u32 count = g.random.between(1, 2);
  for (u32 i = 0; i < count; ++i) {
    const u32 size = std::max(budget / count, 1U);
    const size_t kind = g.random.weighted({2, 2 * p[Feature::Recursion], 2 * p[Feature::FunctionPointer]});
    const Inlining inlining =
        g.random.one_of({Inlining::Default, Inlining::Never, kind == 0 ? Inlining::Always : Inlining::Never});
    g.callees.push_back(kind == 2 ? make_table(g, size)
                                  : make_function(g, random_signature(g, kind == 1), size, inlining));
  }
  g.in_kernel = true;
  g.vars.clear();
  g.workspace = {};
  g.scope = {};
}

void declare_arguments(Context& g) {
  for (const Callee& callee : g.callees) {
    const Function& function = g.program.functions[callee.id];
    for (size_t i = 0; i < callee.params.size(); ++i) {
      const Parameter& param = callee.params[i];
      const Type type = function.locals[i + (function.targets.empty() ? 0 : 1)].type;
      if ((param.kind != Parameter::Elements && param.kind != Parameter::Whole && param.kind != Parameter::View) ||
          object_for(g, param, type).type != Void)
        continue;
      if (param.kind == Parameter::View) {
        declare_view(g, type);
      } else if (type.is_record()) {
        declare_record(g, type);
      } else {
        declare_array(g, type.pointer ? type.element().array(param.extent + 1) : type, false);
      }
    }
  }
}

Block constant_calls(Context& g) {
  using enum Feature;
  Profile profile;
  profile.features.fill(0);
  for (Feature f : {Arithmetic, Division, Logic, Shift, Compare, Narrow, Wide, Reuse, Branch, Loop, Break, Switch})
    profile.weight(f) = 2 * kUsualWeight;
  Context inner(g.random.next(), profile, {});
  inner.program.shape = g.program.shape;
  inner.in_kernel = false;
  make_function(inner, random_signature(inner, false), 5, Inlining::Default);
  Function& function = inner.program.functions.back();
  // It is as valid for the first thread as for any other, but that a size must not be zero.
  each_expr(function.body, [&](Expr& e) {
    if (e.kind == ExprKind::Builtin) e = number(e.id >= static_cast<u32>(Builtin::BlockDimX) ? 1 : 0);
  });
  if (!inner.program.globals.empty()) return {};
  g.program.functions.push_back(function);
  Block calls;
  Block outputs;
  for (u32 n = g.random.between(1, 3); n > 0; --n) {
    std::vector<Expr> args;
    args.reserve(function.params);
    for (u32 i = 0; i < function.params; ++i) args.push_back(random_constant(g, function.locals[i].type.scalar));
    const Expr result = add_local(g.function, function.result);
    calls.push_back(assign(result, call(g.program, static_cast<u32>(g.program.functions.size() - 1), std::move(args))));
    append(outputs, write_out(g, result));
  }
  append(calls, std::move(outputs));
  return calls;
}

Block function_call(Context& g) {
  if (g.callees.empty() || g.scope.trips > 8) return {};
  const Callee callee = g.random.pick(g.callees);
  const Function& function = g.program.functions[callee.id];
  const bool recursive = callee.params[0].kind == Parameter::Depth;
  if ((callee.cooperative && g.scope.together != Together::Block) || (recursive && g.scope.trips > 2)) return {};
  return call_with(g, callee, function, std::nullopt);
}

Block remaining_calls(Context& g, const Block& body) {
  Block made;
  for (const Callee& callee : std::vector(g.callees)) {
    auto calls_it = [&](const Expr& e) { return e.kind == ExprKind::Call && e.id == callee.id; };
    if (!any_expr(body, calls_it)) append(made, call_with(g, callee, g.program.functions[callee.id], std::nullopt));
  }
  return made;
}

}  // namespace warpsmith::grammar
