// The math library and its fast intrinsics. The bounds are those of the CUDA programming guide and the PTX ISA. Each
// function has a domain in which its bound holds and its result is finite.
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "generator/cuda/program/operations/approximate.hpp"
#include "generator/cuda/program/operations/formats.hpp"
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

using Real = long double;

/// The guide counts from the correctly rounded result, and says that its bounds are measured and not guaranteed.
constexpr double kSpareUlps = 2;

constexpr Domain kAny{-1e30, 1e30};
constexpr Domain kPositive{1e-30, 1e30};
constexpr Domain kModerate{1e-15, 1e15};
constexpr Domain kNatural{-80, 80};
constexpr Domain kDecimal{-36, 36};
constexpr Domain kTurn{-3.14, 3.14};
constexpr Domain kNone{0, 0};

struct MathFunction {
  const char* name;  ///< Of the function on doubles.
  const char* family;
  std::array<double, 2> ulps;  ///< On floats and on doubles. Zero: there is no such row here.
  Domain first;
  Real (*value)(Real, Real);
  Domain second = kNone;
  /// What an intrinsic's error has beyond `ulps`, given the operands and the result.
  double (*more)(double, double, double) = nullptr;
  u32 toolkit = 0;
};

/// Exact at every whole number.
Real sine_of_half_turns(Real x) {
  const Real rest = std::remainder(x, Real{2});
  return std::sin(std::numbers::pi_v<Real> * (std::fabs(rest) > 0.5 ? std::copysign(1, rest) - rest : rest));
}

// clang-format off
constexpr std::array kLibrary = std::to_array<MathFunction>({
    {"rsqrt", "root", {2, 1}, kPositive, [](Real x, Real) { return 1 / std::sqrt(x); }},
    {"cbrt", "root", {1, 1}, kAny, [](Real x, Real) { return std::cbrt(x); }},
    {"rcbrt", "root", {1, 1}, kPositive, [](Real x, Real) { return 1 / std::cbrt(x); }},
    {"hypot", "hypot", {3, 2}, kAny, [](Real x, Real y) { return std::hypot(x, y); }, kAny},
    {"rhypot", "hypot", {2, 1}, kModerate, [](Real x, Real y) { return 1 / std::hypot(x, y); }, kAny},
    {"exp", "exp", {2, 0}, kNatural, [](Real x, Real) { return std::exp(x); }},
    {"exp2", "exp", {2, 1}, {-120, 120}, [](Real x, Real) { return std::exp2(x); }},
    {"exp10", "exp", {2, 1}, kDecimal, [](Real x, Real) { return std::pow(Real{10}, x); }},
    {"expm1", "exp", {1, 1}, kNatural, [](Real x, Real) { return std::expm1(x); }},
    {"log", "log", {1, 1}, kPositive, [](Real x, Real) { return std::log(x); }},
    {"log2", "log", {1, 1}, kPositive, [](Real x, Real) { return std::log2(x); }},
    {"log10", "log", {2, 1}, kPositive, [](Real x, Real) { return std::log10(x); }},
    {"log1p", "log", {1, 1}, {-0.999, 1e30}, [](Real x, Real) { return std::log1p(x); }},
    {"sin", "sin", {2, 0}, kAny, [](Real x, Real) { return std::sin(x); }},
    {"cos", "sin", {2, 0}, kAny, [](Real x, Real) { return std::cos(x); }},
    {"tan", "sin", {4, 2}, kAny, [](Real x, Real) { return std::tan(x); }},
    {"sinpi", "sin", {1, 2}, kAny, [](Real x, Real) { return sine_of_half_turns(x); }},
    {"cospi", "sin", {1, 2}, kAny, [](Real x, Real) { return sine_of_half_turns(0.5 - std::fabs(std::remainder(x, Real{2}))); }},
    {"asin", "arc", {2, 2}, {-1, 1}, [](Real x, Real) { return std::asin(x); }},
    {"acos", "arc", {2, 2}, {-1, 1}, [](Real x, Real) { return std::acos(x); }},
    {"atan", "arc", {2, 2}, kAny, [](Real x, Real) { return std::atan(x); }},
    {"atan2", "arc", {3, 2}, kModerate, [](Real x, Real y) { return std::atan2(x, y); }, {-1e15, 1e15}},
    {"sinh", "hyperbolic", {3, 2}, kNatural, [](Real x, Real) { return std::sinh(x); }},
    {"cosh", "hyperbolic", {2, 1}, kNatural, [](Real x, Real) { return std::cosh(x); }},
    {"tanh", "hyperbolic", {2, 1}, kAny, [](Real x, Real) { return std::tanh(x); }},
    {"asinh", "hyperbolic", {3, 3}, kAny, [](Real x, Real) { return std::asinh(x); }},
    {"acosh", "hyperbolic", {4, 3}, {1, 1e30}, [](Real x, Real) { return std::acosh(x); }},
    {"atanh", "hyperbolic", {3, 2}, {-0.999, 0.999}, [](Real x, Real) { return std::atanh(x); }},
    {"erf", "erf", {2, 2}, kAny, [](Real x, Real) { return std::erf(x); }},
    {"erfc", "erf", {4, 5}, {-8, 8}, [](Real x, Real) { return std::erfc(x); }},
    {"normcdf", "erf", {5, 5}, {-8, 8}, [](Real x, Real) { return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }},
    // Earlier toolkits have wider bounds for these.
    {"pow", "pow", {4, 2}, {0.01, 100}, [](Real x, Real y) { return std::pow(x, y); }, {-16, 16}, nullptr, 1300},
    {"lgamma", "gamma", {6, 4}, {0.001, 1e6}, [](Real x, Real) { int sign = 0; return ::lgammal_r(x, &sign); }, kNone, nullptr, 1300},
    {"tgamma", "gamma", {5, 10}, {0.001, 32}, [](Real x, Real) { return std::tgamma(x); }, kNone, nullptr, 1300},
});

/// Of a logarithm near 1, only the absolute error is bounded.
constexpr double near_one(double x, double error) { return x >= 0.5 && x <= 2 ? error : 0; }

/// What `--use_fast_math` puts in the place of the functions on floats with these names. Absolute bounds are
/// rounded up to a power of two. Those of the tangent and the power follow from how the guide says they are computed.
constexpr std::array kFast = std::to_array<MathFunction>({
    {"exp", "fast_exp", {2, 0}, kNatural, [](Real x, Real) { return std::exp(x); }, kNone, [](double x, double, double r) { return 1.173 * std::fabs(x) * r * 0x1p-23; }},
    {"exp10", "fast_exp", {2, 0}, kDecimal, [](Real x, Real) { return std::pow(Real{10}, x); }, kNone, [](double x, double, double r) { return 2.97 * std::fabs(x) * r * 0x1p-23; }},
    {"log", "fast_log", {3, 0}, kPositive, [](Real x, Real) { return std::log(x); }, kNone, [](double x, double, double) { return near_one(x, 0x1p-21); }},
    {"log2", "fast_log", {2, 0}, kPositive, [](Real x, Real) { return std::log2(x); }, kNone, [](double x, double, double) { return near_one(x, 0x1p-22); }},
    {"log10", "fast_log", {3, 0}, kPositive, [](Real x, Real) { return std::log10(x); }, kNone, [](double x, double, double) { return near_one(x, 0x1p-23); }},
    {"sin", "fast_sin", {1, 0}, kTurn, [](Real x, Real) { return std::sin(x); }, kNone, [](double, double, double) { return 0x1p-21; }},
    {"cos", "fast_sin", {1, 0}, kTurn, [](Real x, Real) { return std::cos(x); }, kNone, [](double, double, double) { return 0x1p-21; }},
    {"tan", "fast_sin", {3, 0}, {-1.5, 1.5}, [](Real x, Real) { return std::tan(x); }, kNone, [](double x, double, double r) { return 0x1p-21 * (1 + std::fabs(r)) / std::cos(x); }},
    {"pow", "fast_pow", {2, 0}, {0.01, 100}, [](Real x, Real y) { return std::pow(x, y); }, {-16, 16}, [](double x, double y, double r) { return r * std::fabs(y) * (0x1p-22 + (std::fabs(std::log2(x)) * 0x1p-21)); }},
    {"tanh", "fast_tanh", {1, 0}, kAny, [](Real x, Real) { return std::tanh(x); }, kNone, [](double, double, double r) { return std::fabs(r) * 0x1p-11; }},
});

/// Operators on floats whose bits the flags decide.
constexpr std::array kRelaxed = std::to_array<MathFunction>({
    {"div", "fast_div", {2, 0}, {-1e15, 1e15}, [](Real x, Real y) { return x / y; }, kModerate},
    {"sqrt", "root", {3, 0}, kPositive, [](Real x, Real) { return std::sqrt(x); }},
    {"mul_add", "float_fma", {1, 1}, {-1e15, 1e15}, [](Real x, Real y) { return (x * y) + x; }, {-1e15, 1e15}},
});
// clang-format on

template <class F>
std::string real_text(double value) {
  return fmt::format("{:#}{}", F(value), std::is_same_v<F, float> ? "f" : "");
}

template <class F, const auto& Table, size_t I>
struct Bounded {
  static constexpr const MathFunction& kFunction = Table[I];
  static constexpr bool kBinary = kFunction.second != kNone;

  static bool defined(F x, F y) {
    auto inside = [](F a, const Domain& domain) { return a >= F(domain[0]) && a <= F(domain[1]); };
    return inside(x, kFunction.first) && (!kBinary || inside(y, kFunction.second));
  }

  static Approx eval(F x, F y) {
    if (!defined(x, y)) return {0, 0};
    const auto value = static_cast<double>(kFunction.value(x, y));
    double error = kFunction.more != nullptr ? kFunction.more(x, y, value) : 0;
    // A product may be rounded before its sum.
    if (std::string_view(kFunction.name) == "mul_add") error = within<F>(double{x} * y, 0, 1).error;
    return within<F>(value, error, kFunction.ulps[std::is_same_v<F, float> ? 0 : 1] + kSpareUlps);
  }

  /// `call` has the type F.
  static Operation row(const std::string& name, const std::string& call, Feature feature) {
    Operation made{.name = name,
                   .cuda = (std::is_same_v<F, float> ? "(double)" : "") + call,
                   .feature = feature,
                   .family = kFunction.family,
                   .toolkit = kFunction.toolkit,
                   .domains = {kFunction.first}};
    if constexpr (kBinary) {
      made.domains.push_back(kFunction.second);
      made.eval = [](F x, F y) { return eval(x, y); };
      made.defined = [](F x, F y) { return defined(x, y); };
    } else {
      made.eval = [](F x) { return eval(x, 0); };
      made.defined = [](F x) { return defined(x, 0); };
    }
    std::vector<std::string> tests;
    tests.reserve(made.domains.size());
    for (const auto& [low, high] : made.domains)
      tests.push_back(
          fmt::format("{{{0}}} >= {1} && {{{0}}} <= {2}", tests.size(), real_text<F>(low), real_text<F>(high)));
    made.guarded = fmt::format("{} ? {} : 0", fmt::join(tests, " && "), made.cuda);
    return made;
  }

  static Operation call(const std::string& name, const std::string& callee, Feature feature) {
    return row(name, callee + (kBinary ? "({0}, {1})" : "({0})"), feature);
  }
};

template <size_t I>
void add_function(Rows& rows) {
  const std::string name = kLibrary[I].name;
  rows.push_back(Bounded<float, kLibrary, I>::call(name + "f", name + "f", Feature::Math));
  rows.back().needs_precise_math = std::ranges::count(kFast, name, &MathFunction::name) != 0;
  if constexpr (kLibrary[I].ulps[1] != 0) rows.push_back(Bounded<double, kLibrary, I>::call(name, name, Feature::Math));
}

/// The intrinsic, and the library's function within the intrinsic's bound, which holds under any flags.
template <size_t I>
void add_intrinsic(Rows& rows) {
  const std::string name = kFast[I].name + std::string("f");
  rows.push_back(Bounded<float, kFast, I>::call("relaxed_" + name, name, Feature::Math));
  rows.back().family = std::ranges::find(kLibrary, std::string_view(kFast[I].name), &MathFunction::name)->family;
  // Not every compiler has `__tanhf`, so its instruction stands for it.
  if (name != "tanhf") rows.push_back(Bounded<float, kFast, I>::call("fast_" + name, "__" + name, Feature::FastMath));
}

void add_relaxed(Rows& rows) {
  append(rows, {Bounded<float, kRelaxed, 0>::call("fdividef", "__fdividef", Feature::FastMath),
                Bounded<float, kRelaxed, 0>::row("relaxed_div", "({0} / {1})", Feature::FastMath),
                Bounded<float, kRelaxed, 1>::call("relaxed_sqrtf", "sqrtf", Feature::Math),
                Bounded<float, kRelaxed, 2>::row("mul_add", "({0} * {1} + {0})", Feature::FastMath),
                Bounded<double, kRelaxed, 2>::row("mul_add", "({0} * {1} + {0})", Feature::FastMath)});
}

/// The rows below clamp their operand to one of these.
constexpr Domain kAroundZero{-8, 8};
constexpr Domain kAboveZero{0x1p-6, 3.125};

/// The operand as the row's instructions get it, rounded to the format.
template <FloatFormat F>
double clamped(float a, const Domain& domain = kAroundZero) {
  return widen(F, narrow(F, std::isnan(a) ? domain[0] : std::clamp<double>(a, domain[0], domain[1])));
}

/// `code` works on the float `x`, and may use the half `h`.
Operation on_clamped(const std::string& name, const std::string& code, const Domain& domain, u32 arch,
                     const Meaning& eval) {
  return {.name = name,
          .ptx = fmt::format(
              "{{ .reg .f32 x; .reg .b16 h; max.f32 x, %1, 0f{:08X}; min.f32 x, x, 0f{:08X}; {} cvt.f64.f32 %0, x; }}",
              to_bits(float(domain[0])), to_bits(float(domain[1])), code),
          .feature = Feature::FastMath,
          .family = code.find(" h,") == std::string::npos ? "fast_tanh" : "half_math",
          .arch = arch,
          .eval = eval,
          .domains = {domain}};
}

std::string in_half(const std::string& type, const std::string& code = "") {
  return fmt::format("cvt.rn{0}.f32 h, x; {1}cvt.f32{0} x, h;", type, code);
}

Operation approximation(const std::string& opcode, u32 arch, const Meaning& eval) {
  const std::string type = opcode.substr(opcode.rfind('.'));
  return on_clamped(ptx_row_name(opcode), type == ".f32" ? opcode + " x, x;" : in_half(type, opcode + " h, h; "),
                    kAroundZero, arch, eval);
}

/// A function of `cuda_fp16.h` and `cuda_bf16.h`, within one unit in the last place of its format. Without the header
/// it is an approximation on floats between two roundings, which also has an absolute error.
template <class Value>
void add_half_function(Rows& rows, const std::string& name, const std::string& code, Value /*stateless*/) {
  auto add = [&]<FloatFormat F>(const std::string& type, u32 arch) {
    const std::string rounding = in_half("." + type);
    rows.push_back(on_clamped(name + "_" + type, rounding + " " + code + " " + rounding, kAboveZero, arch, [](float a) {
      const double value = Value{}(clamped<F>(a, kAboveZero));
      return Approx{value, std::ldexp(std::fabs(value), -F.fraction) + 0x1p-19};
    }));
  };
  add.template operator()<kF16>("f16", 53);
  add.template operator()<kBf16>("bf16", 90);
}

void add_half_functions(Rows& rows) {
  // clang-format off
  add_half_function(rows, "hexp", "mul.f32 x, x, 0f3FB8AA3B; ex2.approx.f32 x, x;", [](double x) { return std::exp(x); });
  add_half_function(rows, "hexp2", "ex2.approx.ftz.f32 x, x;", [](double x) { return std::exp2(x); });
  add_half_function(rows, "hlog", "lg2.approx.f32 x, x; mul.f32 x, x, 0f3F317218;", [](double x) { return std::log(x); });
  add_half_function(rows, "hlog2", "lg2.approx.ftz.f32 x, x;", [](double x) { return std::log2(x); });
  add_half_function(rows, "hsqrt", "sqrt.approx.f32 x, x;", [](double x) { return std::sqrt(x); });
  add_half_function(rows, "hrsqrt", "rsqrt.approx.f32 x, x;", [](double x) { return 1 / std::sqrt(x); });
  add_half_function(rows, "hrcp", "rcp.approx.f32 x, x;", [](double x) { return 1 / x; });
  add_half_function(rows, "hsin", "sin.approx.f32 x, x;", [](double x) { return std::sin(x); });
  add_half_function(rows, "hcos", "cos.approx.f32 x, x;", [](double x) { return std::cos(x); });
  // clang-format on
}

void add_approximations(Rows& rows) {
  static constexpr auto relative = [](double value, double error) {
    return within<float>(value, std::fabs(value) * error, kSpareUlps);
  };
  // clang-format off
  append(rows, {
    approximation("tanh.approx.f32", 75, [](float a) { return relative(std::tanh(clamped<kF32>(a)), 0x1p-11); }),
    approximation("tanh.approx.f16", 75, [](float a) { return Approx{std::tanh(clamped<kF16>(a)), 0x1p-10}; }),
    approximation("tanh.approx.bf16", 90, [](float a) { return Approx{std::tanh(clamped<kBf16>(a)), 0x1p-7}; }),
    approximation("ex2.approx.f16", 75, [](float a) { return relative(std::exp2(clamped<kF16>(a)), 0x1p-9); }),
    approximation("ex2.approx.ftz.bf16", 90, [](float a) { return relative(std::exp2(clamped<kBf16>(a)), 0x1p-6); }),
  });
  // clang-format on
}

/// Far from both ends of the range, nothing inside a function overflows or is flushed.
template <class F>
bool is_moderate(F a) {
  return std::fabs(a) >= F(1e-20) && std::fabs(a) <= F(1e20);
}

template <class F>
void add_exact_functions(Rows& rows) {
  const std::string f = std::is_same_v<F, float> ? "f" : "";
  auto moderate = [&](const char* operand) {
    return fmt::format("fabs{0}({1}) >= 1e-20{0} && fabs{0}({1}) <= 1e20{0} ? ", f, operand);
  };
  const Meaning divides = [](F, F b) { return is_moderate(b); };
  const size_t first = rows.size();
  // clang-format off
  append(rows, {
    {.name = "round", .cuda = "round" + f + "({0})", .family = "round_away", .eval = [](F a) { return std::round(a); }},
    {.name = "llround", .cuda = "llround" + f + "({0})", .guarded = "fabs" + f + "({0}) <= 9e18" + f + " ? llround" + f + "({0}) : 0", .family = "round_away",
     .eval = [](F a) { return std::fabs(a) <= F(9e18) ? i64{std::llround(a)} : 0; }, .defined = [](F a) { return std::fabs(a) <= F(9e18); }},
    {.name = "nearbyint", .cuda = "nearbyint" + f + "({0})", .family = "float_round", .eval = [](F a) { return std::nearbyint(a); }},
    {.name = "fdim", .cuda = "fdim" + f + "({0}, {1})", .eval = [](F a, F b) { return std::fdim(a, b); }},
    {.name = "fmod", .cuda = "fmod" + f + "({0}, {1})", .guarded = moderate("{1}") + "fmod" + f + "({0}, {1}) : {0}", .family = "float_rem",
     .eval = [](F a, F b) { return is_moderate(b) ? std::fmod(a, b) : a; }, .defined = divides},
    {.name = "remainder", .cuda = "remainder" + f + "({0}, {1})", .guarded = moderate("{1}") + "remainder" + f + "({0}, {1}) : {0}", .family = "float_rem",
     .eval = [](F a, F b) { return is_moderate(b) ? std::remainder(a, b) : a; }, .defined = divides},
    {.name = "ldexp", .cuda = "ldexp" + f + "({0}, {1})", .guarded = moderate("{0}") + "ldexp" + f + "({0}, {1} % 50) : {0}", .family = "exponent",
     .eval = [](F a, i32 n) { return is_moderate(a) ? std::ldexp(a, n % 50) : a; }, .defined = [](F a, i32 n) { return is_moderate(a) && n % 50 == n; }},
    {.name = "logb", .cuda = "logb" + f + "({0})", .family = "exponent", .eval = [](F a) { return std::logb(a); }},
    {.name = "ilogb", .cuda = "ilogb" + f + "({0})", .family = "exponent", .eval = [](F a) { return a == 0 || std::isnan(a) ? INT32_MIN : std::ilogb(a); }},
    {.name = "nextafter", .cuda = "nextafter" + f + "({0}, {1})", .guarded = "{0} == {1} ? {0} : nextafter" + f + "({0}, {1})",
     .eval = [](F a, F b) { return a == b ? a : std::nextafter(a, b); }, .defined = [](F a, F b) { return a != b; }},
  });
  // clang-format on
  for (size_t i = first; i < rows.size(); ++i) rows[i].feature = Feature::Math;
}

}  // namespace

void add_math_rows(Rows& rows) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    (add_function<I>(rows), ...);
  }(std::make_index_sequence<kLibrary.size()>{});
  [&]<size_t... I>(std::index_sequence<I...>) {
    (add_intrinsic<I>(rows), ...);
  }(std::make_index_sequence<kFast.size()>{});
  add_relaxed(rows);
  add_approximations(rows);
  add_half_functions(rows);
  add_exact_functions<float>(rows);
  add_exact_functions<double>(rows);
}

}  // namespace warpsmith
