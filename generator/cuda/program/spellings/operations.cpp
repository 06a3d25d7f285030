// An operation inside a template, an overload or a lambda.
//
//   $R, $T, $U   the types of the result and of the first two operands
//   $0, $1       operands; $args has all, and $lvalues all in a form that a reference can bind to
//   $op          the operation on x, y, z and w. These are $names, and are declared by $params, $references, $autos,
//                $captures, $generic with $classes, or $members with $copies
//   $value       the whole expression, as it is without the spelling
//   $id          a name for this operation in this spelling
#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

bool is_binary(const Expr& e) { return is_pure_operation(e) && e.args.size() == 2; }
bool keeps_type(const Expr& e) { return is_binary(e) && e.args[0].type == e.type; }

bool ends_in_constant(const Expr& e) {
  return is_binary(e) && e.args[1].kind == ExprKind::Constant && e.args[1].type.is_int() &&
         width(e.args[1].type.scalar) <= 64;
}

/// A copy of each variable that it names must be of something that is set. So all are read, and none is an aggregate.
bool may_copy_variables(const Expr& e) {
  return is_computed(e) && !any_expr(e, [](const Expr& part) {
           return part.kind == ExprKind::Select || part.kind == ExprKind::Address ||
                  (part.kind == ExprKind::Local && !part.type.is_scalar());
         });
}

Fit fold(const Node& node) {
  const std::string_view sign = operator_sign(*node.expr);
  if (sign.empty()) return std::nullopt;
  return Form{"$id($args)", fmt::format("template <class... T>\nstatic __device__ $R $id(T... values) {{\n"
                                        "  return (... {} values);\n}}\n",
                                        sign)};
}

Fit specialization(const Node& node) {
  if (!is_pure_operation(*node.expr)) return std::nullopt;
  return Form{"$id<$T>::apply($args)", fmt::format(R"(template <class T, int Size = sizeof(T)>
struct $id {{
  static __device__ $R apply($params) {{ return 0; }}
}};
template <class T>
struct $id<T, {}> {{
  static __device__ $R apply($params) {{ return $op; }}
}};
)",
                                                   info(node.expr->args[0].type.scalar).bytes)};
}

void add_templates(Spellings& rows) {
  constexpr Feature kFeature = Feature::Template;
  // clang-format off
  rows.insert(rows.end(), {
    for_values("deduced-types", "a function template", kFeature, is_pure_operation,
               {"$id($args)", "template <$classes>\nstatic __device__ $R $id($generic) {\n  return $op;\n}\n"}),
    for_values("value-parameter", "a template with a value parameter", kFeature, ends_in_constant,
               {"$id<$1>($0)", "template <$U y>\nstatic __device__ $R $id($T x) {\n  return $op;\n}\n"}),
    {"specialization", "a partial specialization", kFeature, Node::Kind::Value, specialization},
    {"fold", "a fold expression", kFeature, Node::Kind::Value, fold},
    for_values("forwarded-pack", "a pack that is forwarded", kFeature, is_pure_operation,
               {"forward_to([]($params) -> $R { return $op; }, $lvalues)", R"(template <class F, class... T>
static __device__ auto forward_to(F function, T&&... values) {
  return function(static_cast<T&&>(values)...);
}
)"}),
    for_values("if-constexpr", "`if constexpr`", kFeature, is_pure_operation,
               {"$id<2>($args)", R"(template <int Depth>
static __device__ $R $id($params) {
  if constexpr (Depth == 0) {
    return $op;
  } else {
    return $id<Depth - 1>($names);
  }
}
)"}),
    for_values("overload", "an overloaded function", kFeature, is_pure_operation,
               {"$id(0, $args)", R"(static __device__ $R $id(long, $params) { return 0; }
template <class T>
static __device__ $R $id(T, $params) { return 1; }
static __device__ $R $id(int, $params) { return $op; }
)"}),
    for_values("default-argument", "a default argument", kFeature, ends_in_constant,
               {"$id<$1>($0)", "template <$U Usual>\nstatic __device__ $R $id($T x, $U y = Usual) {\n  return $op;\n}\n"}),
    for_values("reference", "a parameter that is a reference", kFeature, is_pure_operation,
               {"$id($lvalues)", "static __device__ $R $id($references) {\n  return $op;\n}\n"}),
    for_values("far-reference", "a reference that is passed to a function which is not inlined", kFeature, is_pure_operation,
               {"$id($lvalues)", "static __device__ __noinline__ $R $id($references) {\n  return $op;\n}\n"}),
    for_values("constraint", "a constrained template", kFeature, is_pure_operation,
               {"$id<$T>($args)", R"(template <class T>
static __device__ $R $id($params) { return 0; }
template <class T>
  requires requires(T one) { one + one; }
static __device__ $R $id($params) { return $op; }
)"}),
  });
  // clang-format on
  rows.back().cpp20 = true;
}

/// Each stands in parentheses, since `[[` would start an attribute.
void add_lambdas(Spellings& rows) {
  constexpr Feature kFeature = Feature::Lambda;
  // clang-format off
  rows.insert(rows.end(), {
    for_values("capture-by-reference", "a lambda that captures by reference", kFeature, is_computed, {"([&]() -> $R { return $value; }())"}),
    for_values("capture-by-value", "a lambda that captures by value", kFeature, may_copy_variables, {"([=]() -> $R { return $value; }())"}),
    for_values("init-capture", "a lambda with initialized captures", kFeature, is_pure_operation, {"([$captures]() -> $R { return $op; }())"}),
    for_values("generic-lambda", "a generic lambda", kFeature, is_pure_operation, {"([]($autos) -> $R { return $op; }($args))"}),
    for_values("mutable-lambda", "a mutable lambda", kFeature, keeps_type,
               {"step_and_read([x = static_cast<$T>($0), y = static_cast<$U>($1)](bool step) mutable { if (step) x = $op; return x; })",
                R"(template <class F>
static __device__ auto step_and_read(F function) {
  function(true);
  F copy = function;
  return copy(false);
}
)"}),
    for_values("functor", "a function object", kFeature, is_binary,
               {"$id{static_cast<$T>($0)}($1)", "struct $id {\n  $T x;\n  __device__ $R operator()($U y) const { return $op; }\n};\n"}),
    for_values("template-lambda", "a lambda with template parameters", kFeature, is_pure_operation, {"([]<$classes>($generic) -> $R { return $op; }($args))"}),
  });
  // clang-format on
  rows.back().cpp20 = true;
  for (const char* name : {"generic-lambda", "template-lambda"}) row_named(rows, name).generic = true;
}

}  // namespace

void add_operation_spellings(Spellings& rows) {
  add_templates(rows);
  add_lambdas(rows);
}

}  // namespace warpsmith
