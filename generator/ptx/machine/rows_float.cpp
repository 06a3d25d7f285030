// Floating-point arithmetic. IEEE operations are exact in each rounding mode, and none is fused with another.
#include <cfenv>
#include <cmath>

#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

template <size_t N>
using Operands = std::array<u64, N>;

/// The CPU's own operation. The volatile copies keep it between the two changes of mode.
template <class T, class Meaning, size_t N>
T in_mode(Rounding rounding, const std::array<T, N>& values) {
  if (rounding == Rounding::Nearest) return std::apply(Meaning{}, values);
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[static_cast<size_t>(rounding)]);
  const volatile T result = std::apply([](const volatile auto&... x) { return Meaning{}(T{x}...); }, values);
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class Meaning>
struct Rounded {
  template <Format F, size_t N>
  static u64 apply(const Operands<N>& operands, Rounding rounding) {
    using T = std::conditional_t<F.bits() == 32, float, double>;
    using Bits = std::conditional_t<F.bits() == 32, u32, u64>;
    std::array<T, N> values{};
    for (size_t n = 0; n < N; ++n)
      values[n] = F.bits() == 16 ? T(value_of(F, operands[n])) : std::bit_cast<T>(Bits(operands[n]));
    if (F.bits() != 16) return std::bit_cast<Bits>(in_mode<T, Meaning>(rounding, values));
    // The exact result lies from `below` to `above`. If they differ, no half is between them, so the middle rounds
    // as it does.
    const Exact below = in_mode<T, Meaning>(Rounding::Down, values);
    const Exact above = in_mode<T, Meaning>(Rounding::Up, values);
    return round_to(F, below == above ? in_mode<T, Meaning>(rounding, values) : (below + above) / 2, rounding);
  }
};

/// For a meaning that takes the format and the operands' bits.
template <class Meaning>
struct Bitwise {
  template <Format F, size_t N>
  static u64 apply(const Operands<N>& operands, Rounding /*rounding*/) {
    return std::apply([](auto... bits) { return Meaning{}(F, bits...); }, operands);
  }
};

/// `Canonical` is false for what only changes a sign. The ISA leaves open what that does to a NaN.
template <class Operation, size_t N, bool Canonical, Format F, u32 Elements>
void elementwise(Thread& t, const Instruction& i) {
  const Modifiers& m = i.modifiers;
  u64 packed = 0;
  for (u32 shift = 0; shift < Elements * F.bits(); shift += F.bits()) {
    Operands<N> operands{};
    for (size_t n = 0; n < N; ++n) operands[n] = F.operand(t.get<u64>(i.slots[n + 1]) >> shift, m.flush);
    const u64 result = Operation::template apply<F>(operands, m.rounding);
    packed |= (Canonical ? clamped(F, F.result(result, m.flush, m.saturate), m) : result) << shift;
  }
  t.set(i.slots[0], packed);
}

template <class Operation, size_t N, bool Canonical = true>
void add_formats(Table& table, const std::string& name, unsigned takes) {
  const std::string form = "d" + std::string(N, 'a');
  each_format([&]<Format F>(const std::string& type) {
    table[name + type] = {form, elementwise<Operation, N, Canonical, F, 1>, takes};
    if constexpr (F.bits() != 64) table[name + type + "x2"] = {form, elementwise<Operation, N, Canonical, F, 2>, takes};
  });
}

template <size_t N, class Meaning>
void ieee(Table& table, const std::string& name, Meaning /*stateless*/,
          unsigned takes = kRounding | kFlush | kSaturate | kClamp) {
  add_formats<Rounded<Meaning>, N>(table, name, takes);
}

/// The ISA bounds the error of these and does not fix their bits. The nearest value is within every bound.
template <size_t N, class Meaning>
void approximate(Table& table, const std::string& name, Meaning /*stateless*/) {
  const std::string form = "d" + std::string(N, 'a');
  table[name + ".f32"] = {form, elementwise<Rounded<Meaning>, N, true, kSingle, 1>, kFlush};
  table[name + ".f64"] = {form, elementwise<Rounded<Meaning>, N, true, kDouble, 1>, kFlush};
}

template <size_t N, bool Canonical, class Meaning>
void bitwise(Table& table, const std::string& name, Meaning /*stateless*/) {
  add_formats<Bitwise<Meaning>, N, Canonical>(table, name, kFlush);
}

/// A NaN loses against a number, and -0 is less than +0.
u64 extreme(Format f, u64 a, u64 b, bool greatest) {
  if (f.is_nan(a) || f.is_nan(b)) return f.is_nan(a) ? b : a;
  auto rank = [&](u64 bits) { return (bits & f.sign()) != 0 ? ~i64(bits ^ f.sign()) : i64(bits); };
  return (rank(a) > rank(b)) == greatest ? a : b;
}

/// The extreme of the magnitudes, with the product of the signs.
template <bool Greatest, bool KeepsNan>
struct SignedExtreme {
  u64 operator()(Format f, u64 a, u64 b) const {
    if (KeepsNan && (f.is_nan(a) || f.is_nan(b))) return f.nan();
    return extreme(f, a & ~f.sign(), b & ~f.sign(), Greatest) | ((a ^ b) & f.sign());
  }
};

/// Of singles there may be three.
template <bool Greatest>
void extreme_single(Thread& t, const Instruction& i) {
  auto operand = [&](size_t n) { return kSingle.operand(t.get<u64>(i.slots[n]), i.modifiers.flush); };
  u64 result = operand(1);
  for (size_t n = 2; n < i.operands; ++n) result = extreme(kSingle, result, operand(n), Greatest);
  t.set(i.slots[0], kSingle.result(result, false, false));
}

/// All operands but the last are of the format, and the arithmetic is that of singles.
template <Format F, class Meaning, size_t N>
void mixed(Thread& t, const Instruction& i) {
  Operands<N> operands{};
  for (size_t n = 0; n < N; ++n) {
    operands[n] = t.get<u32>(i.slots[n + 1]);
    if (n + 1 < N) operands[n] = round_to(kSingle, value_of(F, F.operand(operands[n], false)), Rounding::Nearest);
  }
  const u64 result = Rounded<Meaning>::template apply<kSingle>(operands, i.modifiers.rounding);
  t.set(i.slots[0], kSingle.result(result, false, i.modifiers.saturate));
}

template <size_t N, class Meaning>
void add_mixed(Table& table, const std::string& name, Meaning /*stateless*/) {
  const std::string form = "d" + std::string(N, 'a');
  table[name + ".f32.f16"] = {form, mixed<kHalf, Meaning, N>, kRounding | kSaturate};
  table[name + ".f32.bf16"] = {form, mixed<kBrainFloat, Meaning, N>, kRounding | kSaturate};
}

template <class Test>
void add_test(Table& table, const std::string& name, Test /*stateless*/) {
  row(table, "testp." + name + ".f32", [](u32 a) { return Test{}(std::fpclassify(std::bit_cast<float>(a))); });
  row(table, "testp." + name + ".f64", [](u64 a) { return Test{}(std::fpclassify(std::bit_cast<double>(a))); });
}

}  // namespace

// clang-format off
void add_float_rows(Table& table) {
  Table& t = table;
  const auto fused = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
  const auto quotient = [](auto a, auto b) { return a / b; };
  const auto reciprocal = [](auto a) { return 1 / a; };
  const auto root = [](auto a) { return std::sqrt(a); };
  ieee<2>(t, "add", [](auto a, auto b) { return a + b; });
  ieee<2>(t, "sub", [](auto a, auto b) { return a - b; });
  ieee<2>(t, "mul", [](auto a, auto b) { return a * b; });
  ieee<3>(t, "fma", fused);
  ieee<3>(t, "mad", fused);
  ieee<2>(t, "div", quotient);
  ieee<1>(t, "rcp", reciprocal);
  ieee<1>(t, "sqrt", root);
  add_mixed<2>(t, "add", std::plus{});
  add_mixed<2>(t, "sub", std::minus{});
  add_mixed<3>(t, "fma", fused);

  bitwise<1, false>(t, "abs", [](Format f, u64 a) { return a & ~f.sign(); });
  bitwise<1, false>(t, "neg", [](Format f, u64 a) { return a ^ f.sign(); });
  bitwise<2, false>(t, "copysign", [](Format f, u64 a, u64 b) { return (a & f.sign()) | (b & ~f.sign()); });
  bitwise<2, true>(t, "min", [](Format f, u64 a, u64 b) { return extreme(f, a, b, false); });
  bitwise<2, true>(t, "max", [](Format f, u64 a, u64 b) { return extreme(f, a, b, true); });
  t["min.f32"] = {"daao", extreme_single<false>, kFlush};
  t["max.f32"] = {"daao", extreme_single<true>, kFlush};
  bitwise<2, true>(t, "min.NaN", [](Format f, u64 a, u64 b) { return f.is_nan(a) || f.is_nan(b) ? f.nan() : extreme(f, a, b, false); });
  bitwise<2, true>(t, "max.NaN", [](Format f, u64 a, u64 b) { return f.is_nan(a) || f.is_nan(b) ? f.nan() : extreme(f, a, b, true); });

    bitwise<2, true>(t, "min.xorsign.abs", SignedExtreme<false, false>{});
  bitwise<2, true>(t, "max.xorsign.abs", SignedExtreme<true, false>{});
  bitwise<2, true>(t, "min.NaN.xorsign.abs", SignedExtreme<false, true>{});
  bitwise<2, true>(t, "max.NaN.xorsign.abs", SignedExtreme<true, true>{});
add_test(t, "finite", [](int kind) { return kind != FP_INFINITE && kind != FP_NAN; });
  add_test(t, "infinite", [](int kind) { return kind == FP_INFINITE; });
  add_test(t, "number", [](int kind) { return kind != FP_NAN; });
  add_test(t, "notanumber", [](int kind) { return kind == FP_NAN; });
  add_test(t, "normal", [](int kind) { return kind == FP_NORMAL || kind == FP_ZERO; });
  add_test(t, "subnormal", [](int kind) { return kind == FP_SUBNORMAL; });

  // It multiplies by the reciprocal, which is flushed to zero for a divisor over 2^126.
  approximate<2>(t, "div.approx", [](auto a, auto b) { return std::fabs(b) > 0x1p126 ? a * std::copysign(decltype(b){0}, b) : a / b; });
  approximate<2>(t, "div.full", quotient);
  approximate<1>(t, "rcp.approx", reciprocal);
  approximate<1>(t, "sqrt.approx", root);
  approximate<1>(t, "rsqrt.approx", [](auto a) { return 1 / std::sqrt(a); });
  approximate<1>(t, "sin.approx", [](auto a) { return std::sin(a); });
  approximate<1>(t, "cos.approx", [](auto a) { return std::cos(a); });
  ieee<1>(t, "tanh.approx", [](auto a) { return std::tanh(a); }, kFlush);
  ieee<1>(t, "ex2.approx", [](auto a) { return std::exp2(a); }, kFlush);
  approximate<1>(t, "lg2.approx", [](auto a) { return std::log2(a); });
}
// clang-format on

}  // namespace warpsmith::ptx
