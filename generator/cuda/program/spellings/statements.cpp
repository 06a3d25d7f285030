// A statement inside a lambda, a loop over a range or a pack, and a store that a destructor makes.
//
//   $statement, $body   as a line of its own: the statement as it is without the spelling, and a loop's body
//   $T, $place          the type and the text of what is assigned, or of a loop's counter
//   $value, $count      what is assigned to it, and a loop's trips
#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

/// Whether control can come into the block, or leave it, other than at its ends.
bool jumps(const Block& block, bool may_break = false, bool may_continue = false) {
  return std::ranges::any_of(block, [&](const Stmt& s) {
    if (s.kind == StmtKind::Break || s.kind == StmtKind::Continue)
      return !(s.kind == StmtKind::Break ? may_break : may_continue);
    return s.kind == StmtKind::Return || s.info().names_label || s.info().fixed ||
           std::ranges::any_of(s.blocks, [&](const Block& inner) {
             return jumps(inner, may_break || s.is_loop() || s.kind == StmtKind::Switch, may_continue || s.is_loop());
           });
  });
}

bool stands_alone(const Node& node) { return !jumps({*node.stmt}); }

/// `for (i = 0; i < N; i++)`, where nothing else sets the counter and nothing outside names it.
bool is_counted(const Node& node) {
  const Stmt& s = *node.stmt;
  if (s.kind != StmtKind::For || width(s.exprs[0].type.scalar) != 32) return false;
  const u32 counter = s.exprs[0].id;
  auto with_constant = [&](const Expr& e, std::string_view name) {
    return e.op != nullptr && e.op->name == name && is_local(e.args[0], counter) &&
           e.args[1].kind == ExprKind::Constant;
  };
  if (s.exprs[1].kind != ExprKind::Constant || s.exprs[1].value != 0 || !with_constant(s.exprs[2], "lt") ||
      s.exprs[2].args[1].value > 1000 || !with_constant(s.exprs[3], "add") || s.exprs[3].args[1].value != 1)
    return false;
  size_t outside = 0;
  each_expr(node.function->body, [&](const Expr& e) { outside += is_local(e, counter) ? 1 : 0; });
  each_expr(s, [&](const Expr& e) { outside -= is_local(e, counter) ? 1 : 0; });
  return outside == 0 && counter >= node.function->params && !is_addressed(*node.function, counter) &&
         !any_stmt(s.blocks[0], [&](const Stmt& inner) {
           return inner.kind == StmtKind::Label || (assigns(inner) && is_local(inner.exprs[0], counter));
         });
}

bool may_expand(const Node& node) {
  return is_counted(node) && node.stmt->exprs[2].args[1].value <= 6 && !jumps(node.stmt->blocks[0]);
}

/// A reference cannot bind to a bit-field or a packed field, and a store through it makes no member of a union active.
bool stores_to_lvalue(const Node& node) {
  if (node.stmt->kind != StmtKind::Assign) return false;
  const Expr& place = node.stmt->exprs[0];
  const Variable* variable = variable_of(node.program, *node.function, place);
  return place.type.is_scalar() && !any_expr(place, [](const Expr& e) { return e.kind == ExprKind::Field; }) &&
         (variable == nullptr || (variable->qualifier == Qualifier::None && variable->spelling == nullptr));
}

}  // namespace

void add_statement_spellings(Spellings& rows) {
  using enum Feature;
  constexpr Node::Kind kKind = Node::Kind::Statement;
  // clang-format off
  rows.insert(rows.end(), {
    for_nodes("statement-lambda", "a lambda with effects", Lambda, kKind, stands_alone, {"[&] {\n$statement\n}();"}),
    for_nodes("passed-lambda", "a lambda that is passed to a function which is not inlined", Lambda, kKind, stands_alone,
              {"run_elsewhere([&] {\n$statement\n});", "template <class F>\nstatic __device__ __noinline__ void run_elsewhere(F work) {\n  work();\n}\n"}),
    for_nodes("range-for", "a loop over a range", Object, kKind, is_counted, {"for ($T $place : Range<$T>{$count}) {\n$body\n}", R"(template <class T>
struct Range {
  struct Iterator {
    T at;
    __device__ T operator*() const { return at; }
    __device__ void operator++() { ++at; }
    __device__ bool operator!=(const Iterator& other) const { return at != other.at; }
  };
  T count;
  __device__ Iterator begin() const { return {0}; }
  __device__ Iterator end() const { return {count}; }
};
)"}),
    for_nodes("expanded-loop", "a loop that a template expands", Template, kKind, may_expand,
              {"repeat<$count>([&](auto step) {\n  constexpr $T $place = decltype(step)::value;\n$body\n});", R"(template <int N>
struct Step {
  static constexpr int value = N;
};
template <int Count, int... Steps, class F>
static __device__ void repeat(F body) {
  if constexpr (Count == 0) {
    (body(Step<Steps>()), ...);
  } else {
    repeat<Count - 1, Count - 1, Steps...>(body);
  }
}
)"}),
    for_nodes("destructor", "a store that a destructor makes", Object, kKind, stores_to_lvalue, {"StoreAtEnd<$T>{$place}.set($value);", R"(template <class T>
struct StoreAtEnd {
  T& place;
  T value = 0;
  __device__ void set(T next) { value = next; }
  __device__ ~StoreAtEnd() { place = value; }
};
)"}),
  });
  // clang-format on
  row_named(rows, "expanded-loop").generic = true;
}

}  // namespace warpsmith
