// A number that lives in an object, or passes through one. Values take the words of operations.cpp, and variables:
//
//   $name, $T, $count   its name, the type of its elements, and how many it has
//   $value              what it starts as, or is assigned
#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

Fit overloaded_operator(const Node& node) {
  const std::string_view sign = operator_sign(*node.expr);
  if (sign.empty()) return std::nullopt;
  return Form{fmt::format("($id($0) {} $id($1)).value", sign), fmt::format(R"(struct $id {{
  $R value;
  __device__ explicit $id($R start) : value(start) {{}}
  __device__ $id& operator{0}=(const $id& other) {{
    value {0}= other.value;
    return *this;
  }}
  friend __device__ $id operator{0}($id left, const $id& right) {{ return left {0}= right; }}
}};
)",
                                                                           sign)};
}

void add_carriers(Spellings& rows) {
  constexpr Feature kFeature = Feature::Object;
  // clang-format off
  rows.insert(rows.end(), {
    {"operator", "an overloaded operator", kFeature, Node::Kind::Value, overloaded_operator},
    for_values("move", "an object that is moved", kFeature, is_computed, {"move_twice<$R>($value)", R"(template <class T>
struct Owner {
  T value;
  T* home;
  __device__ Owner(T start, T* target) : value(start), home(target) {}
  __device__ Owner(Owner&& other) : value(other.value), home(other.home) { other.value = 0; other.home = nullptr; }
  __device__ ~Owner() { if (home) *home = value; }
};
template <class T>
static __device__ Owner<T> hand_on(Owner<T> owner) { return owner; }
template <class T>
static __device__ T move_twice(T value) {
  T result = 0;
  {
    Owner<T> first(value, &result);
    hand_on(static_cast<Owner<T>&&>(first));
  }
  return result;
}
)"}),
    for_values("returned-record", "a record that is returned through several calls", kFeature, is_computed, {"unwrap(wrap<3, $R>($value))", R"(template <class T>
struct Result {
  bool valid;
  T value;
  unsigned char depth;
};
template <int Depth, class T>
static __device__ Result<T> wrap(T value) {
  if constexpr (Depth == 0) {
    return {true, value, 0};
  } else {
    Result<T> inner = wrap<Depth - 1>(value);
    ++inner.depth;
    return inner;
  }
}
template <class T>
static __device__ T unwrap(Result<T> result) { return result.valid && result.depth == 3 ? result.value : T(); }
)"}),
    for_values("value-initialization", "value initialization", kFeature, is_computed, {"if_zeroed<$R>($value)", R"(template <class T>
struct Zeroed {
  bool flag;
  T items[3];
  short mark = 7;
};
template <class T>
static __device__ T if_zeroed(T value) {
  Zeroed<T> all = Zeroed<T>();
  all.items[threadIdx.x % 2] = value;
  return all.flag || all.items[2] != 0 || all.mark != 7 ? T() : all.items[threadIdx.x % 2];
}
)"}),
    for_values("structured-binding", "a structured binding", kFeature, is_pure_operation, {"$id($id_operands($args))", R"(struct $id_operands {
  $members;
  __device__ $id_operands($params) : $copies {}
};
static __device__ $R $id($id_operands all) {
  auto& [$names] = all;
  return $op;
}
)"}),
    for_values("virtual-operation", "a virtual call through a second base", kFeature, is_pure_operation, {"$id::call($id(), $args)", R"(struct $id_first {
  char tag = 1;
  virtual __device__ int which() const { return tag; }
};
struct $id_second {
  virtual __device__ $R apply($params) const { return 0; }
};
struct $id : $id_first, $id_second {
  __device__ $R apply($params) const override { return which() == 1 ? ($R)($op) : ($R)0; }
  static __device__ __noinline__ $R call(const $id_second& object, $params) { return object.apply($names); }
};
)"}),
  });
  // clang-format on
  rows.back().indirect = true;
}

bool is_only_assigned(const Node& node) { return is_free_scalar(node) && !is_addressed(*node.function, node.id); }

bool may_be_enum(const Node& node) {
  return node.variable().type.is_int() && width(node.variable().type.scalar) <= 64 && is_only_assigned(node);
}

bool is_parameter(const Node& node) { return node.variable().storage == Storage::Param; }

bool is_plain_parameter(const Node& node) {
  return is_parameter(node) && node.variable().type.is_scalar() && !any_expr(node.program, [&](const Expr& e) {
           return e.kind == ExprKind::Address && e.args[0].kind == ExprKind::Global && e.args[0].id == node.id;
         });
}

/// The device's heap is small and slow, so a thread takes at most three arrays from it, once.
bool fits_heap(const Node& node) {
  return node.function == &node.program.kernel() && is_free_array(node) && node.variable().type.count() <= 64 &&
         std::ranges::count_if(std::span(node.function->locals).first(node.id),
                               [](const Variable& v) { return v.type.is_array(); }) < 3;
}

void add_variables(Spellings& rows) {
  constexpr Feature kFeature = Feature::Object;
  constexpr Node::Kind kKind = Node::Kind::Variable;
  // clang-format off
  rows.insert(rows.end(), {
    for_nodes("enum", "an enum with a fixed type", kFeature, kKind, may_be_enum,
              {.text = "$id $name = static_cast<$id>($value)", .support = "enum class $id : $T {};\n",
               .use = "static_cast<$T>($name)", .store = "$name = static_cast<$id>($value)"}),
    for_nodes("conversion", "a class that converts to a number", kFeature, kKind, is_only_assigned,
              {.text = "Number<$T> $name = $value", .support = R"(template <class T>
class Number {
 public:
  __device__ Number(T start) : set_(true), value_(start) {}
  __device__ operator T() const { return set_ ? value_ : T(); }

 private:
  bool set_;
  T value_;
};
)", .use = "static_cast<$T>($name)", .store = "$name = $value"}),
    for_nodes("array-class", "a class with `operator[]`", kFeature, kKind, is_free_array,
              {.text = "Array<$T, $count> $name", .support = R"(template <class T, int N>
struct Array {
  char before;
  T items[N];
  __device__ T& operator[](long long at) { return items[at]; }
};
)", .use = "$name"}),
    for_nodes("heap-array", "an array from `malloc`", Feature::Heap, kKind, fits_heap,
              {.text = "Allocated<$T, $count> $name", .support = R"(template <class T, int N>
struct Allocated {
  T* items = (T*)malloc(N * sizeof(T));
  __device__ Allocated() {
    if (items == nullptr) __trap();
  }
  __device__ ~Allocated() { free(items); }
};
)", .use = "$name.items"}),
    for_nodes("functor-argument", "a function object that is passed to the kernel", Feature::Lambda, kKind, is_plain_parameter,
              {.text = "Supplier<$T> $name", .support = R"(template <class T>
struct Supplier {
  T value;
  __device__ T operator()() const { return value; }
};
)", .use = "$name()"}),
    for_nodes("grid-constant", "a `__grid_constant__` parameter", kFeature, kKind, is_parameter,
              {.text = "const __grid_constant__ $T $name", .use = "$name"}),
  });
  // clang-format on
}

}  // namespace

void add_object_spellings(Spellings& rows) {
  add_carriers(rows);
  add_variables(rows);
}

}  // namespace warpsmith
