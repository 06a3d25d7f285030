// PTX's floating-point formats, and rounding into them.
#pragma once

#include <limits>

#include "generator/ptx/machine/code.hpp"

namespace warpsmith::ptx {

/// Holds every value of every format, and every 64-bit integer.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

struct Format {
  u32 exponent_bits;
  u32 fraction_bits;

  [[nodiscard]] constexpr u32 bits() const { return 1 + exponent_bits + fraction_bits; }
  [[nodiscard]] constexpr u64 sign() const { return u64{1} << (bits() - 1); }
  [[nodiscard]] constexpr u64 infinity() const { return sign() - (u64{1} << fraction_bits); }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr u64 one() const { return static_cast<u64>(bias()) << fraction_bits; }
  /// The one that a GPU makes.
  [[nodiscard]] constexpr u64 nan() const { return bits() == 64 ? u64{0xfff8} << 48 : sign() - 1; }
  [[nodiscard]] constexpr bool is_nan(u64 value) const { return (value & (sign() - 1)) > infinity(); }

  /// An operand from the low bits of a register, with `.ftz` applied.
  [[nodiscard]] constexpr u64 operand(u64 value, bool flush) const {
    return value & (flush && (value & infinity()) == 0 ? sign() : sign() | (sign() - 1));
  }

  /// A result with `.ftz` and `.sat` applied.
  [[nodiscard]] constexpr u64 result(u64 value, bool flush, bool saturate) const {
    if (saturate && (is_nan(value) || (value & sign()) != 0)) return 0;
    if (saturate && value > one()) return one();
    return is_nan(value) && bits() != 64 ? nan() : operand(value, flush);
  }
};

inline constexpr Format kHalf{5, 10};
inline constexpr Format kBrainFloat{8, 7};
inline constexpr Format kTensorFloat{8, 10};
inline constexpr Format kSingle{8, 23};
inline constexpr Format kDouble{11, 52};

/// The widest that the taint names. It must name one.
constexpr Format format_of(Taint taint) {
  if ((taint & (kTaintDouble | kTaintSingle)) != 0) return (taint & kTaintDouble) != 0 ? kDouble : kSingle;
  return (taint & kTaintHalf) != 0 ? kHalf : kBrainFloat;
}

/// A format of at most eight bits.
struct Tiny {
  Format format;
  u8 greatest;  ///< The bits of the greatest number. Above it are only an infinity and NaNs, if anything.
};

inline constexpr Tiny kE4m3{{4, 3}, 0x7e};
inline constexpr Tiny kE5m2{{5, 2}, 0x7b};

Exact value_of(Tiny tiny, u64 bits);
Exact value_of(Format format, u64 bits);
u64 round_to(Format format, Exact value, Rounding rounding);
Exact round_to_whole(Exact value, Rounding rounding);

/// A result with `.relu` and `.satfinite` applied.
constexpr u64 clamped(Format format, u64 value, const Modifiers& m) {
  if (format.is_nan(value)) return value;
  if (m.relu && (value & format.sign()) != 0) return 0;
  return m.finite && (value & ~format.sign()) == format.infinity() ? value - 1 : value;
}

/// Calls `visit<Format>(name)` for each format.
void each_format(const auto& visit) {
  visit.template operator()<kHalf>(".f16");
  visit.template operator()<kBrainFloat>(".bf16");
  visit.template operator()<kSingle>(".f32");
  visit.template operator()<kDouble>(".f64");
}

}  // namespace warpsmith::ptx
