// The builds under which a program's floating point gives the reference's results.
#pragma once

#include "generator/core/platform.hpp"

namespace warpsmith {

/// A program that is right under one of these is also right under those before it.
enum class FloatRules : u8 {
  Separate,  ///< `--fmad=false`: each operation is rounded by itself.
  Fused,     ///< The default: a product may be fused with a sum.
  Fast,      ///< Also, subnormal floats may be flushed, and their division, root and library may be approximated.
};
inline constexpr std::array<std::string_view, 3> kFloatRulesNames{"separate", "fused", "fast"};

inline FloatRules rules_for(const Platform& platform) {
  return platform.floats == Floats::All ? FloatRules::Fused : FloatRules::Fast;
}

/// Whether a build may have flushed this float to a zero of its sign. The least normal one may be a subnormal result
/// that was rounded up.
inline bool may_be_flushed(float value) { return value != 0 && __builtin_fabsf(value) <= 0x1p-126F; }

/// Of a float or a double.
inline bool is_finite(Scalar type, Bits value) {
  return type == Scalar::F32 ? __builtin_isfinite(from_bits<float>(value))
                             : __builtin_isfinite(from_bits<double>(value));
}

}  // namespace warpsmith
