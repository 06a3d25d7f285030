#include "generator/ptx/machine/floats.hpp"

#include <algorithm>
#include <cmath>

namespace warpsmith::ptx {

Exact value_of(Format format, u64 bits) {
  if (format.bits() == 64) return std::bit_cast<double>(bits);
  if (format.exponent_bits == kSingle.exponent_bits)
    return std::bit_cast<float>(static_cast<u32>(bits << (32 - format.bits())));
  const u64 magnitude = bits & (format.sign() - 1);
  // Laid into a double's fields, it is off by only the difference of the biases, subnormal or not.
  double value = std::ldexp(std::bit_cast<double>(magnitude << (kDouble.fraction_bits - format.fraction_bits)),
                            kDouble.bias() - format.bias());
  if (magnitude >= format.infinity()) value = magnitude == format.infinity() ? HUGE_VAL : std::nan("");
  return (bits & format.sign()) != 0 ? -value : value;
}

Exact value_of(Tiny tiny, u64 bits) {
  const Format f = tiny.format;
  const u64 magnitude = bits & (f.sign() - 1);
  if (magnitude > tiny.greatest) return value_of(f, bits);
  // With one more bit of exponent, the highest one holds numbers too.
  const Format wider{f.exponent_bits + 1, f.fraction_bits};
  const Exact value = std::ldexp(value_of(wider, magnitude), wider.bias() - f.bias());
  return (bits & f.sign()) != 0 ? -value : value;
}

Exact round_to_whole(Exact value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Away: return std::round(value);
    default: return std::rint(value);
  }
}

u64 round_to(Format format, Exact value, Rounding rounding) {
  if (std::isnan(value)) return format.nan();
  const u64 sign = std::signbit(value) ? format.sign() : 0;
  if (value == 0 || std::isinf(value)) return sign | (value == 0 ? 0 : format.infinity());
  const int least = 1 - format.bias();
  const int exponent = std::max(std::ilogb(value), least);
  if (exponent > format.bias()) {
    const bool outwards = rounding == Rounding::Nearest || rounding == Rounding::Away ||
                          rounding == (sign != 0 ? Rounding::Down : Rounding::Up);
    return sign | (format.infinity() - (outwards ? 0 : 1));
  }
  const Exact units = round_to_whole(std::ldexp(value, static_cast<int>(format.fraction_bits) - exponent), rounding);
  // The leading one of `units` adds to the exponent's field, and so does a carry out of the rounding.
  return sign | ((static_cast<u64>(exponent - least) << format.fraction_bits) + static_cast<u64>(std::fabs(units)));
}

}  // namespace warpsmith::ptx
