#include "generator/cuda/program/operations/formats.hpp"

#include <algorithm>
#include <cmath>

#include "generator/cuda/program/operations/rounding.hpp"

namespace warpsmith {

double widen(FloatFormat format, u32 bits) {
  const u32 magnitude = bits & (format.sign() - 1);
  const int exponent = std::max(int(magnitude >> format.fraction), 1);
  double value =
      std::ldexp(int(magnitude) - ((exponent - 1) << format.fraction), exponent - format.bias() - format.fraction);
  if (magnitude > format.greatest())
    value = magnitude == format.greatest() + 1 && format.top == FloatFormat::Top::Infinities ? HUGE_VAL : std::nan("");
  return (bits & format.sign()) != 0 ? -value : value;
}

u32 narrow(FloatFormat format, double value, Round round, bool finite) {
  if (std::isnan(value)) return format.sign() - 1;
  u64 magnitude = format.greatest() + (finite ? 0 : 1);
  if (!std::isinf(value)) {
    const int exponent = std::max(value == 0 ? 0 : std::ilogb(value) + format.bias(), 1);
    const double steps = std::ldexp(std::fabs(value), format.bias() + format.fraction - exponent);
    const std::array whole{std::nearbyint(steps), std::trunc(steps), std::round(steps)};
    magnitude = std::min((u64(exponent - 1) << format.fraction) + u64(whole.at(size_t(round))),
                         round == Round::Zero ? format.greatest() : magnitude);
  }
  return u32(magnitude) | (std::signbit(value) ? format.sign() : 0);
}

u32 fused(FloatFormat format, double a, double b, double c) {
  // The double in between is rounded to odd, which keeps a second rounding right.
  auto fma = [](double x, double y, double z) { return std::fma(x, y, z); };
  const double down = rounded<FE_DOWNWARD>(fma, a, b, c);
  const double up = rounded<FE_UPWARD>(fma, a, b, c);
  if (down == up) return narrow(format, std::fma(a, b, c));
  return narrow(format, (std::bit_cast<u64>(down) & 1) != 0 ? down : up);
}

}  // namespace warpsmith
