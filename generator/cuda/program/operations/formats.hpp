// Floating-point formats that the CPU lacks, as bits.
#pragma once

#include "generator/core/scalar.hpp"

namespace warpsmith {

struct FloatFormat {
  /// What the highest exponent holds.
  enum class Top : u8 { Infinities, OneNan, Numbers };

  int exponent;
  int fraction;
  Top top = Top::Infinities;

  [[nodiscard]] constexpr u32 sign() const { return 1U << (exponent + fraction); }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponent - 1)) - 1; }
  /// The greatest finite value.
  [[nodiscard]] constexpr u32 greatest() const {
    return sign() - 1 - (top == Top::Infinities ? 1U << fraction : u32{top == Top::OneNan});
  }
};

inline constexpr FloatFormat kF32{8, 23};
inline constexpr FloatFormat kTf32{8, 10};
inline constexpr FloatFormat kF16{5, 10};
inline constexpr FloatFormat kBf16{8, 7};
inline constexpr FloatFormat kE5m2{5, 2};
inline constexpr FloatFormat kE4m3{4, 3, FloatFormat::Top::OneNan};
inline constexpr FloatFormat kE3m2{3, 2, FloatFormat::Top::Numbers};
inline constexpr FloatFormat kE2m3{2, 3, FloatFormat::Top::Numbers};
inline constexpr FloatFormat kE2m1{2, 1, FloatFormat::Top::Numbers};

enum class Round : u8 { Even, Zero, Away };

/// Bits above the sign are ignored.
double widen(FloatFormat format, u32 bits);
/// `finite`: what is too large becomes the greatest value, also an infinity.
u32 narrow(FloatFormat format, double value, Round round = Round::Even, bool finite = false);
/// a * b + c with one rounding.
u32 fused(FloatFormat format, double a, double b, double c);

}  // namespace warpsmith
