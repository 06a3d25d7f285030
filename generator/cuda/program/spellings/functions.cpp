// A function as a template, a member or a constant. Its text is all that stands before its body.
//
//   $name, $R, $inlining   its name, the type of its result, and its attribute with a space
//   $params, $args         its parameters, and the arguments of a call
//   $T, $first, $rest      the type and the name of the first parameter, and the others, each after a comma
//   $tail, $names          those others, and their names, with no comma before them
//   $0, $1                 the targets of a table
#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

bool is_called_by_name(const Node& node) {
  return node.function != &node.program.kernel() && node.function->targets.empty() &&
         std::ranges::none_of(node.program.functions,
                              [&](const Function& f) { return std::ranges::count(f.targets, node.id) != 0; });
}

bool starts_with_number(const Node& node) {
  return is_called_by_name(node) && node.function->params != 0 && node.function->locals[0].type.is_scalar();
}

bool may_be_virtual(const Node& node) { return is_called_by_name(node) && node.function->inlining != Inlining::Always; }

/// ptxas makes a copy of such a function for each kernel. The second kernel is never launched.
Fit second_kernel(const Node& node) {
  const Function& function = *node.function;
  const bool takes_objects =
      std::ranges::any_of(std::span(function.locals).first(function.params),
                          [](const Variable& v) { return v.type.is_array() || v.type.is_record(); });
  if (!is_called_by_name(node) || function.inlining != Inlining::Never || takes_objects) return std::nullopt;
  const std::string call =
      function.params == 0 ? "$name()" : (function.params == 1 ? "$name($first)" : "$name($first, $names)");
  return Form{.text = "static __device__ $inlining$R $name($params)",
              .use = "$name($args)",
              .sequel = function.result == Scalar::Void
                            ? fmt::format("__global__ void also_$name($params) {{\n  {};\n}}\n", call)
                            : fmt::format("__global__ void also_$name($R* result{}$params) {{\n  *result = {};\n}}\n",
                                          function.params == 0 ? "" : ", ", call)};
}

bool is_constant_code(const Function& function) {
  auto is_barred_variable = [](const Variable& v) {
    return v.spelling != nullptr || v.qualifier != Qualifier::None || !v.type.base().is_scalar();
  };
  auto is_barred_statement = [](const Stmt& s) {
    return s.spelling != nullptr || s.info().names_label || s.kind == StmtKind::Copy;
  };
  auto is_barred_value = [](const Expr& e) {
    using enum ExprKind;
    return e.spelling != nullptr || e.kind == Global || e.kind == Builtin || e.kind == Address || e.kind == Call ||
           e.type.scalar > Scalar::U128 || (e.op != nullptr && !is_integer_operator(e.op->feature));
  };
  return function.result.is_int() && width(function.result.scalar) <= 64 &&
         std::ranges::none_of(function.locals, is_barred_variable) && !any_stmt(function.body, is_barred_statement) &&
         !any_expr(function.body, is_barred_value);
}

/// The compiler evaluates each call, so the reference must have vouched for each: they are the kernel's first
/// statements.
bool is_constant(const Node& node) {
  if (!is_called_by_name(node) || !is_constant_code(*node.function)) return false;
  size_t calls = 0;
  each_expr(node.program, [&](const Expr& e) { calls += e.kind == ExprKind::Call && e.id == node.id ? 1 : 0; });
  for (const Stmt& s : node.program.kernel().body) {
    if (s.kind != StmtKind::Assign) break;
    const Expr& value = s.exprs[1];
    if (value.kind == ExprKind::Call && value.id == node.id &&
        std::ranges::all_of(value.args, [](const Expr& arg) { return arg.kind == ExprKind::Constant; }))
      --calls;
  }
  return calls == 0;
}

Fit virtual_table(const Node& node) {
  const size_t targets = node.function->targets.size();
  if (targets == 0) return std::nullopt;
  std::string text = "struct $name_base {\n  virtual __device__ $R run($tail) const = 0;\n};\n";
  std::string objects;
  std::vector<std::string> addresses;
  for (size_t i = 0; i < targets; ++i) {
    text += fmt::format(
        "struct $name_{0} : $name_base {{\n"
        "  __device__ $R run($tail) const override {{ return ${0}($names); }}\n}};\n",
        i);
    objects += fmt::format("  $name_{0} target{0};\n", i);
    addresses.push_back(fmt::format("&target{}", i));
  }
  return Form{.text = text + fmt::format("static __device__ $R $name($params) {{\n{}"
                                         "  const $name_base* targets[] = {{{}}};\n"
                                         "  return targets[$first]->run($names);\n}}\n",
                                         objects, fmt::join(addresses, ", ")),
              .use = "$name($args)"};
}

}  // namespace

void add_function_spellings(Spellings& rows) {
  using enum Feature;
  constexpr Node::Kind kKind = Node::Kind::Function;
  // clang-format off
  rows.insert(rows.end(), {
    for_nodes("function-template", "a function template", Template, kKind, starts_with_number,
              {.text = "template <class T>\nstatic __device__ $inlining$R $name(T $first$rest)", .use = "$name<$T>($args)"}),
    for_nodes("class-template", "a member of a class template", Template, kKind, starts_with_number,
              {.text = "template <class T>\nstruct $name {\n  static __device__ $inlining$R run(T $first$rest);\n};\n"
                       "template <class T>\n__device__ $inlining$R $name<T>::run(T $first$rest)", .use = "$name<$T>::run($args)"}),
    for_nodes("explicit-specialization", "an explicit specialization", Template, kKind, starts_with_number,
              {.text = "template <class T>\n__device__ $inlining$R $name(T $first$rest);\n"
                       "template <>\n__device__ $inlining$R $name<$T>($params)", .use = "$name<$T>($args)"}),
    for_nodes("call-operator", "a function object", Lambda, kKind, is_called_by_name,
              {.text = "struct $name {\n  __device__ $inlining$R operator()($params) const;\n};\n"
                       "__device__ $inlining$R $name::operator()($params) const", .use = "$name{}($args)"}),
    for_nodes("constexpr-call", "a call that the compiler evaluates", Constexpr, kKind, is_constant,
              {.text = "static constexpr __device__ $R $name($params)",
               .support = "template <auto Value>\nstruct Constant {\n  static constexpr auto value = Value;\n};\n",
               .use = "Constant<$name($args)>::value", .evaluated = true}),
    for_nodes("virtual-function", "a virtual function", Class, kKind, may_be_virtual,
              {.text = "struct $name_base {\n  virtual __device__ $R run($params) const = 0;\n};\n"
                       "struct $name : $name_base {\n  __device__ $inlining$R run($params) const override;\n};\n"
                       "__device__ $inlining$R $name::run($params) const",
               .use = "static_cast<const $name_base&>($name()).run($args)"}),
  });
  // clang-format on
  rows.back().indirect = true;
  rows.push_back({"virtual-table", "a virtual call to one of several classes", Class, kKind, virtual_table});
  rows.push_back({"second-kernel", "a function that a second kernel calls", Call, kKind, second_kernel});
}

}  // namespace warpsmith
