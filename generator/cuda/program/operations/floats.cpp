// float and double. The exact rows never let a NaN's sign or payload reach an integer. The rows on Approx carry an
// error bound, and lead to no other type.
#include "generator/cuda/program/floats.hpp"

#include <cmath>
#include <limits>

#include "generator/cuda/program/operations/approximate.hpp"
#include "generator/cuda/program/operations/rounding.hpp"
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <class F>
constexpr bool kSingle = std::is_same_v<F, float>;

/// A range that fits `I` after any rounding. Conversions outside the type's range are undefined.
template <class I>
constexpr std::pair<double, const char*> kLimit =
    sizeof(I) == 4
        ? std::pair{2e9, "2e9"}
        : (sizeof(I) == 8 ? std::pair{9e18, "9e18"}
                          : (std::is_signed_v<I> ? std::pair{1.7e38, "1.7e38"} : std::pair{3.4e38, "3.4e38"}));

template <class I, class F>
bool convertible(F a) {
  constexpr F limit = F(kLimit<I>.first);
  return a >= (std::is_signed_v<I> ? -limit : 0) && a <= limit;
}

template <class I, class F>
std::string if_convertible(const std::string& conversion) {
  const std::string limit = std::string(kLimit<I>.second) + (kSingle<F> ? "f" : "");
  return "{0} >= " + (std::is_signed_v<I> ? "-" + limit : "0") + " && {0} <= " + limit + " ? " + conversion + " : 0";
}

/// A compiler may work on doubles that it knows to be floats as it does on floats.
template <class... F>
bool are_floats(F... operands) {
  return ((kSingle<F> || float(operands) == operands) && ...);
}

/// Such a product is the same whether or not it is rounded before a sum.
template <class F>
bool is_exact_product(F a, F b) {
  if (a == 0 || b == 0 || !std::isfinite(a) || !std::isfinite(b)) return true;
  if (are_floats(a, b)) return are_floats(double{a} * b);
  return std::isfinite(a * b) && std::fabs(a * b) > 0x1p-900 && std::fma(a, b, -(a * b)) == 0;
}

/// A value's sum with itself may become a product.
template <class F>
bool is_unfusable_sum(F a, F b) {
  return a != b || is_exact_product(a, F{2});
}

/// So may a quotient by a power of two, even that of an intrinsic.
template <class F>
bool is_unfusable_quotient(F a, F b) {
  int exponent = 0;
  return std::fabs(std::frexp(b, &exponent)) != F(0.5) || is_exact_product(a, 1 / b);
}

/// For the rows from `first` on, says when fusing or fast math would change a result, and how to spell it then.
template <class F>
void add_build_guards(Rows& rows, size_t first) {
  const std::string p = kSingle<F> ? "f" : "d";
  auto guard = [&](const std::string& name, const std::string& guarded, const Meaning& defined) -> Operation& {
    Operation& row = *std::ranges::find(std::span(rows).subspan(first), name, &Operation::name);
    row.guarded = guarded;
    row.defined = defined;
    row.fusable = true;
    return row;
  };
  guard("add", "__" + p + "add_rn({0}, {1})", [](F a, F b) { return is_unfusable_sum(a, b); });
  guard("sub", "__" + p + "sub_rn({0}, {1})", [](F a, F b) { return is_unfusable_sum(a, -b); });
  guard("mul", "__" + p + "mul_rn({0}, {1})", [](F a, F b) { return is_exact_product(a, b); });
  const std::string quotient = "__" + p + "mul_rn(__" + p + "div_rn({0}, {1}), 1)";
  const Meaning unfusable = [](F a, F b) { return is_unfusable_quotient(a, b); };
  guard(p + "div_rn", quotient, unfusable);
  guard("div", quotient, unfusable).approximated = [](F a, F b) { return are_floats(a, b); };
  guard("sqrt", "__" + p + "sqrt_rn({0})", [](F) { return true; }).approximated = [](F a) { return are_floats(a); };
}

template <class F, class I>
void add_casts(Rows& rows) {
  const std::string to_integer = "(" + cuda_name<I>() + "){0}";
  append(rows, {
                   {.name = "to_" + std::string(info(scalar_of<F>()).name),
                    .cuda = "(" + cuda_name<F>() + "){0}",
                    .feature = Feature::Float,
                    .family = sizeof(I) == 16 ? "int128_to_float" : "int_to_float",
                    .eval = [](I a) { return F(a); }},
                   {.name = "to_" + std::string(info(scalar_of<I>()).name),
                    .cuda = to_integer,
                    .guarded = if_convertible<I, F>(to_integer),
                    .feature = Feature::Float,
                    .family = sizeof(I) == 16 ? "float_to_int128" : "float_to_int",
                    .eval = [](F a) { return convertible<I>(a) ? I(a) : 0; },
                    .defined = [](F a) { return convertible<I>(a); }},
               });
}

template <class F, class I>
void add_exact(Rows& rows) {
  const size_t first = rows.size();
  const std::string f = kSingle<F> ? "f" : "";
  const std::string to_bits = kSingle<F> ? "__float_as_int({0})" : "__double_as_longlong({0})";
  const std::string from_bits = kSingle<F> ? "__int_as_float({0})" : "__longlong_as_double({0})";
  // Of two zeros with different signs, min and max may give either.
  const Meaning ordered = [](F a, F b) { return a != b || std::signbit(a) == std::signbit(b); };
  // clang-format off
  append(rows, {
    {.name = "add", .cuda = "{0} + {1}", .family = "float_add", .eval = [](F a, F b) { return a + b; }},
    {.name = "sub", .cuda = "{0} - {1}", .family = "float_add", .eval = [](F a, F b) { return a - b; }},
    {.name = "mul", .cuda = "{0} * {1}", .family = "float_mul", .eval = [](F a, F b) { return a * b; }},
    {.name = "div", .cuda = "{0} / {1}", .family = "float_div", .eval = [](F a, F b) { return a / b; }},
    {.name = "neg", .cuda = "-{0}", .family = "float_sign", .eval = [](F a) { return -a; }},
    {.name = "abs", .cuda = "fabs" + f + "({0})", .family = "float_sign", .eval = [](F a) { return std::fabs(a); }},
    {.name = "copysign", .cuda = "copysign" + f + "({0}, {1})", .guarded = "{1} != {1} ? {0} : copysign" + f + "({0}, {1})", .family = "float_sign",
     .eval = [](F a, F b) { return std::isnan(b) ? a : std::copysign(a, b); }, .defined = [](F, F b) { return !std::isnan(b); }},
    {.name = "fma", .cuda = "fma" + f + "({0}, {1}, {2})", .family = "float_fma", .eval = [](F a, F b, F c) { return std::fma(a, b, c); }},
    {.name = "sqrt", .cuda = "sqrt" + f + "({0})", .family = "float_sqrt", .eval = [](F a) { return std::sqrt(a); }},
    {.name = "min", .cuda = "fmin" + f + "({0}, {1})", .guarded = "{0} == {1} ? {0} : fmin" + f + "({0}, {1})", .family = "float_min_max",
     .eval = [](F a, F b) { return b < a || std::isnan(a) ? b : a; }, .defined = ordered},
    {.name = "max", .cuda = "fmax" + f + "({0}, {1})", .guarded = "{0} == {1} ? {0} : fmax" + f + "({0}, {1})", .family = "float_min_max",
     .eval = [](F a, F b) { return b > a || std::isnan(a) ? b : a; }, .defined = ordered},
    {.name = "floor", .cuda = "floor" + f + "({0})", .family = "float_round", .eval = [](F a) { return std::floor(a); }},
    {.name = "ceil", .cuda = "ceil" + f + "({0})", .family = "float_round", .eval = [](F a) { return std::ceil(a); }},
    {.name = "trunc", .cuda = "trunc" + f + "({0})", .family = "float_round", .eval = [](F a) { return std::trunc(a); }},
    {.name = "rint", .cuda = "rint" + f + "({0})", .family = "float_round", .eval = [](F a) { return std::rint(a); }},
    {.name = "to_bits", .cuda = to_bits, .guarded = "{0} != {0} ? -1 : " + to_bits, .family = "float_bits",
     .eval = [](F a) { return std::isnan(a) ? I{-1} : std::bit_cast<I>(a); }, .defined = [](F a) { return !std::isnan(a); }},
    {.name = "from_bits", .cuda = from_bits, .guarded = from_bits + " != " + from_bits + " ? 0 : " + from_bits, .family = "float_bits",
     .eval = [](I a) { return std::isnan(std::bit_cast<F>(a)) ? 0 : std::bit_cast<F>(a); }, .defined = [](I a) { return !std::isnan(std::bit_cast<F>(a)); }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::Float;
  add_casts<F, i32>(rows);
  add_casts<F, u32>(rows);
  add_casts<F, i64>(rows);
  add_casts<F, u64>(rows);
  add_casts<F, i128>(rows);
  add_casts<F, u128>(rows);
}

void add_rounding_row(Rows& rows, const std::string& name, const std::string& family, const Meaning& eval) {
  constexpr std::array operands{"({0})", "({0}, {1})", "({0}, {1}, {2})"};
  rows.push_back({.name = name,
                  .cuda = "__" + name + operands.at(eval.params.size() - 1),
                  .feature = Feature::Rounding,
                  .family = family,
                  .eval = eval});
}

template <int Mode, class F, class I>
void add_rounding_conversions(Rows& rows, const std::string& integer, const std::string& mode) {
  const std::string real = cuda_name<F>();
  add_rounding_row(rows, real + "2" + integer + mode, "float_to_int", [](F a) {
    return convertible<I>(a) ? I(rounded<Mode>([](F x) { return std::nearbyint(x); }, a)) : 0;
  });
  rows.back().guarded = if_convertible<I, F>(rows.back().cuda);
  rows.back().defined = [](F a) { return convertible<I>(a); };
  // Every 32-bit integer is a double, so those conversions have no modes.
  if constexpr (kSingle<F> || sizeof(I) == 8) {
    add_rounding_row(rows, integer + "2" + real + mode, "int_to_float", [](I a) {
      return rounded<Mode>([](long double x) { return F(x); }, static_cast<long double>(a));
    });
  }
}

template <int Mode, class F>
void add_rounding(Rows& rows, const std::string& mode) {
  const std::string p = kSingle<F> ? "f" : "d";
  auto row = [&](const std::string& name, const std::string& family, const Meaning& eval) {
    add_rounding_row(rows, name + mode, family, eval);
  };
  row(p + "add", "float_add", [](F a, F b) { return rounded<Mode>([](F x, F y) { return x + y; }, a, b); });
  row(p + "sub", "float_add", [](F a, F b) { return rounded<Mode>([](F x, F y) { return x - y; }, a, b); });
  row(p + "mul", "float_mul", [](F a, F b) { return rounded<Mode>([](F x, F y) { return x * y; }, a, b); });
  row(p + "div", "float_div", [](F a, F b) { return rounded<Mode>([](F x, F y) { return x / y; }, a, b); });
  row(p + "sqrt", "float_sqrt", [](F a) { return rounded<Mode>([](F x) { return std::sqrt(x); }, a); });
  row(kSingle<F> ? "fmaf" : "fma", "float_fma",
      [](F a, F b, F c) { return rounded<Mode>([](F x, F y, F z) { return std::fma(x, y, z); }, a, b, c); });
  add_rounding_conversions<Mode, F, i32>(rows, "int", mode);
  add_rounding_conversions<Mode, F, u32>(rows, "uint", mode);
  add_rounding_conversions<Mode, F, i64>(rows, "ll", mode);
  add_rounding_conversions<Mode, F, u64>(rows, "ull", mode);
}

template <int Mode>
void add_mode(Rows& rows, const std::string& mode) {
  add_rounding<Mode, float>(rows, mode);
  add_rounding<Mode, double>(rows, mode);
  add_rounding_row(rows, "double2float" + mode, "float_resize",
                   [](double a) { return rounded<Mode>([](double x) { return float(x); }, a); });
}

void add_approximate(Rows& rows) {
  // CUDA documents 2 ulps for sin and cos and 1 for exp, from the correctly rounded result. One more covers the
  // CPU's library, and one the rounding itself.
  constexpr double kLibraryUlps = 4;
  const size_t first = rows.size();
  // clang-format off
  append(rows, {
    {.name = "sin", .cuda = "sin({0})", .guarded = "fabs({0}) <= 1e300 ? sin({0}) : 0",
     .eval = [](double a) { return within(std::fabs(a) <= 1e300 ? std::sin(a) : 0, 0, kLibraryUlps); }, .defined = [](double a) { return std::fabs(a) <= 1e300; }},
    {.name = "cos", .cuda = "cos({0})", .guarded = "fabs({0}) <= 1e300 ? cos({0}) : 0", .family = "sin",
     .eval = [](double a) { return within(std::fabs(a) <= 1e300 ? std::cos(a) : 0, 0, kLibraryUlps); }, .defined = [](double a) { return std::fabs(a) <= 1e300; }},
    {.name = "exp", .cuda = "exp({0})", .guarded = "fabs({0}) <= 8 ? exp({0}) : 1",
     .eval = [](double a) { return within(std::fabs(a) <= 8 ? std::exp(a) : 1, 0, kLibraryUlps); }, .defined = [](double a) { return std::fabs(a) <= 8; }},
    {.name = "to_approx", .cuda = "(double){0}", .family = "int_to_float", .eval = [](i32 a) { return Approx{double(a), 0}; }},
    {.name = "add", .cuda = "{0} + {1}", .family = "float_add", .eval = [](Approx a, Approx b) { return within(a.value + b.value, a.error + b.error, 1); }},
    {.name = "sub", .cuda = "{0} - {1}", .family = "float_add", .eval = [](Approx a, Approx b) { return within(a.value - b.value, a.error + b.error, 1); }},
    {.name = "mul", .cuda = "{0} * {1}", .family = "float_mul",
     .eval = [](Approx a, Approx b) { return within(a.value * b.value, (std::fabs(a.value) * b.error) + (std::fabs(b.value) * a.error) + (a.error * b.error), 1); }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::Transcendental;
}

}  // namespace

void add_float_rows(Rows& rows) {
  const size_t singles = rows.size();
  add_exact<float, i32>(rows);
  const size_t doubles = rows.size();
  add_exact<double, i64>(rows);
  // clang-format off
  append(rows, {
    {.name = "to_f64", .cuda = "(double){0}", .feature = Feature::Float, .family = "float_resize", .eval = [](float a) { return double{a}; }},
    {.name = "to_f32", .cuda = "(float){0}", .feature = Feature::Float, .family = "float_resize", .eval = [](double a) { return float(a); }},
    // Stands before each use of a float that fast math may have flushed, so that the result is the same either way.
    {.name = "flush", .cuda = "fabsf({0}) <= 1.17549435e-38f ? copysignf(0.0f, {0}) : {0}", .feature = Feature::Float, .family = "float_sign",
     .eval = [](float a) { return may_be_flushed(a) ? std::copysign(0.0F, a) : a; }},
    // The manual leaves the sign of saturate(-0) open.
    {.name = "saturate", .cuda = "__saturatef({0})", .guarded = "{0} == 0 ? 0 : __saturatef({0})", .feature = Feature::Float, .family = "float_saturate",
     .eval = [](float a) { return a > 0 ? std::min(a, 1.0F) : 0; }, .defined = [](float a) { return a != 0 || !std::signbit(a); }},
  });
  // clang-format on
  add_mode<FE_TONEAREST>(rows, "_rn");
  add_mode<FE_TOWARDZERO>(rows, "_rz");
  add_mode<FE_UPWARD>(rows, "_ru");
  add_mode<FE_DOWNWARD>(rows, "_rd");
  add_build_guards<float>(rows, singles);
  add_build_guards<double>(rows, doubles);
  add_approximate(rows);
}

}  // namespace warpsmith
