// What one thread does, through libcu++ and the headers of the small floats. The words are those of operations.cpp
// and objects.cpp, with $place for an element of an input and $threads for the size of a block. The libraries take
// references, which cannot bind to what is volatile or packed, so they get copies.
#include <map>

#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

/// In these, `@0` is an operand in the header's type.
const std::map<std::string_view, std::string_view>& half_calls() {
  static const std::map<std::string_view, std::string_view> table{
      {"add", "__hadd_rn(@0, @1)"},
      {"sub", "__hsub_rn(@0, @1)"},
      {"mul", "__hmul_rn(@0, @1)"},
      {"neg", "__hneg(@0)"},
      {"abs", "__habs(@0)"},
      {"fma", "__hfma(@0, @1, @2)"},
      {"fma_pair_low", "__hfma2({@0, @1}, {@1, @2}, {@2, @0}).x"},
      {"fma_pair_high", "__hfma2({@0, @1}, {@1, @2}, {@2, @0}).y"},
  };
  return table;
}

template <Scalar S>
Fit half_header(const Node& node) {
  const Expr& e = *node.expr;
  const std::string_view type = S == Scalar::F16 ? "half" : "bfloat16";
  // The rows of the header's math functions are named after them, as in "hexp_f16".
  if (e.op != nullptr && e.op->family == "half_math" && e.op->name.starts_with('h') &&
      e.op->name.ends_with(fmt::format("_{}", info(S).name))) {
    return Form{fmt::format("static_cast<double>(__{0}2float({1}(__float2{0}_rn(fminf(fmaxf($0, {2}f), {3}f)))))", type,
                            e.op->name.substr(0, e.op->name.find('_')), e.op->domains[0][0], e.op->domains[0][1])};
  }
  if (!is_pure_operation(e) || e.op->feature != Feature::Half || (e.type != S && e.args[0].type != S))
    return std::nullopt;
  if (e.type == Scalar::F32) return Form{fmt::format("__{0}2float(__ushort_as_{0}($0))", type)};
  if (e.args[0].type == Scalar::F32) return Form{fmt::format("__{0}_as_ushort(__float2{0}_rn($0))", type)};
  const auto found = half_calls().find(e.op->name);
  if (found == half_calls().end()) return std::nullopt;
  std::string call;
  for (const char* at = found->second.data(); *at != 0; ++at) {
    if (*at == '@') {
      call += fmt::format("__ushort_as_{}({})", type, "xyz"[*++at - '0']);
    } else {
      call += *at == '{' ? (S == Scalar::F16 ? "__half2{" : "__nv_bfloat162{") : std::string(1, *at);
    }
  }
  return Form{"$id($args)",
              fmt::format("static __device__ $R $id($params) {{\n  return __{}_as_ushort({});\n}}\n", type, call)};
}

/// The row takes a NaN for infinity, and has its first operand in the high byte.
Fit fp8_header(const Node& node) {
  const Operation* op = node.expr->op;
  if (op == nullptr || (op->name != "cvt_e4m3x2" && op->name != "cvt_e5m2x2")) return std::nullopt;
  return Form{"$id($args)",
              fmt::format("static __device__ $R $id($params) {{\n"
                          "  float infinity = __int_as_float(0x7f800000);\n"
                          "  return __nv_fp8x2_{}(make_float2(fminf(y, infinity), fminf(x, infinity))).__x;\n}}\n",
                          op->name.substr(4, 4))};
}

Fit atomic_ref(const Node& node) {
  static const std::map<std::string_view, std::string_view> methods{
      {"atomic_add", "fetch_add"}, {"atomic_sub", "fetch_sub"}, {"atomic_and", "fetch_and"},
      {"atomic_or", "fetch_or"},   {"atomic_xor", "fetch_xor"}, {"atomic_min", "fetch_min"},
      {"atomic_max", "fetch_max"}, {"atomic_exch", "exchange"}};
  const Expr& e = *node.expr;
  const auto found = e.op != nullptr && !e.guarded ? methods.find(e.op->name) : methods.end();
  if (found == methods.end()) return std::nullopt;
  return Form{"$id($args)", fmt::format("static __device__ $R $id($R* cell, $R operand) {{\n"
                                        "  cuda::atomic_ref<$R, cuda::thread_scope_device> atomic(*cell);\n"
                                        "  return atomic.{}(operand, cuda::memory_order_relaxed);\n}}\n",
                                        found->second)};
}

Fit complex_sum(const Node& node) {
  const std::string_view sign = operator_sign(*node.expr);
  if (!is_float(node.expr->type.scalar) || (sign != "+" && sign != "-")) return std::nullopt;
  return Form{fmt::format("(cuda::std::complex<$R>(1, $R($0)) {} cuda::std::complex<$R>(2, $R($1))).imag()", sign)};
}

bool is_computed_integer(const Expr& e) { return is_computed(e) && e.type.is_int(); }

bool reads_input_word(const Node& node) {
  const Expr& e = *node.expr;
  if (e.kind != ExprKind::Index || !e.type.is_int() || (width(e.type.scalar) != 32 && width(e.type.scalar) != 64))
    return false;
  const Variable* variable = variable_of(node.program, *node.function, e);
  return variable != nullptr && variable->storage == Storage::Input && variable->qualifier != Qualifier::Volatile;
}

constexpr const char* kOwnSlot = R"(  __shared__ T slots[$threads];
  T* slot = &slots[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
)";

std::string loader(std::string_view name, std::string_view copy) {
  return fmt::format("template <class T>\nstatic __device__ T {}(const T* from) {{\n{}{}  return *slot;\n}}\n", name,
                     kOwnSlot, copy);
}

}  // namespace

void add_library_spellings(Spellings& rows) {
  using Kind = Node::Kind;
  auto add = [&](std::vector<std::string> headers, Spelling row, u32 arch = 0) {
    row.headers = std::move(headers);
    row.arch = arch;
    rows.push_back(std::move(row));
  };
  constexpr Feature kStd = Feature::Libcudacxx;
  // clang-format off
  add({"cuda_fp16.h"}, {"fp16-header", "`cuda_fp16.h`", Feature::HalfHeader, Kind::Value, half_header<Scalar::F16>});
  add({"cuda_bf16.h"}, {"bf16-header", "`cuda_bf16.h`", Feature::HalfHeader, Kind::Value, half_header<Scalar::BF16>});
  add({"cuda_fp8.h"}, {"fp8-header", "`cuda_fp8.h`", Feature::HalfHeader, Kind::Value, fp8_header});
  add({"cuda/atomic"}, {"atomic-ref", "`cuda::atomic_ref`", kStd, Kind::Value, atomic_ref});
  add({"cuda/std/complex"}, {"std-complex", "`cuda::std::complex`", kStd, Kind::Value, complex_sum});
  add({"cuda/std/array", "cuda/std/bit"}, for_values("std-bit-cast", "`cuda::std::bit_cast`", kStd, is_computed_integer,
      {"cuda::std::bit_cast<$R>(cuda::std::bit_cast<cuda::std::array<unsigned char, sizeof($R)>>(static_cast<$R>($value)))"}));
  add({"cuda/std/array"}, for_nodes("std-array", "`cuda::std::array`", kStd, Kind::Variable, is_free_array,
      {.text = "cuda::std::array<$T, $count> $name", .use = "$name"}));
  add({"cuda/std/tuple"}, for_nodes("std-tuple", "`cuda::std::tuple`", kStd, Kind::Variable, is_free_scalar,
      {.text = "auto $name = cuda::std::tuple<char, $T, short>('a', static_cast<$T>($value), 3)", .use = "cuda::std::get<1>($name)"}));
  add({"cuda/std/optional"}, for_nodes("std-optional", "`cuda::std::optional`", kStd, Kind::Variable, is_free_scalar,
      {.text = "cuda::std::optional<$T> $name = static_cast<$T>($value)", .use = "$name.value()"}));
  add({"cuda/std/variant"}, for_nodes("std-variant", "`cuda::std::variant`", kStd, Kind::Variable, is_free_scalar,
      {.text = "cuda::std::variant<char, $T> $name(cuda::std::in_place_index<1>, static_cast<$T>($value))", .use = "cuda::std::get<1>($name)"}));
  add({"cuda/annotated_ptr"}, for_nodes("access-property", "an access property", kStd, Kind::Value, reads_input_word,
      {"static_cast<$R>(*cuda::annotated_ptr<const $R, cuda::access_property::streaming>(&$place))"}), 80);
  add({"cuda/pipeline"}, for_nodes("pipeline", "`cuda::pipeline`", kStd, Kind::Value, reads_input_word,
      {"load_in_pipeline(&$place)", loader("load_in_pipeline", R"(  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(slot, from, sizeof(T), pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  pipeline.consumer_release();
)")}));
  add({"cooperative_groups.h", "cooperative_groups/memcpy_async.h"}, for_nodes("group-copy", "`memcpy_async` of a group", Feature::CooperativeGroups, Kind::Value, reads_input_word,
      {"load_in_group(&$place)", loader("load_in_group", R"(  auto group = cooperative_groups::this_thread();
  cooperative_groups::memcpy_async(group, slot, from, sizeof(T));
  cooperative_groups::wait(group);
)")}));
  // clang-format on
}

}  // namespace warpsmith
