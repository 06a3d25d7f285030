#include "generator/ptx/grammar/values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "generator/ptx/machine/floats.hpp"

namespace warpsmith::ptx {
namespace {

u64 float_value(Format f, Random& random) {
  const u64 sign = random.percent(45) ? f.sign() : 0;
  const u64 fraction = random.next() & ((u64{1} << f.fraction_bits) - 1);
  auto nearest = [&](Exact value) { return round_to(f, value, Rounding::Zero); };
  switch (random.weighted({10, 8, 16, 10, 30, 10, 6, 3, 4, 3, 1})) {
    case 0: return sign;
    case 1: return sign | f.one();
    case 2: return sign | nearest(random.below(20));
    case 3: return sign | nearest(random.below(40) / Exact{4});
    case 4: return sign | (nearest(std::ldexp(1, static_cast<int>(random.below(13)) - 6)) + fraction);
    case 5: {
      const u64 power = nearest(std::ldexp(1, random.one_of({7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64})));
      return sign | (power - random.below(2));
    }
    case 6: return sign | (fraction >> random.below(f.fraction_bits));
    case 7: return sign | ((u64{1} << f.fraction_bits) + random.below(2));
    case 8: return sign | (random.next() % f.infinity());
    case 9: return sign | (f.infinity() - random.below(2));
    default: return f.nan();
  }
}

}  // namespace

u64 integer_value(u32 bits, Random& random) {
  u64 value = 0;
  switch (random.weighted({18, 10, 14, 18, 8, 8, 16, 8})) {
    case 0: value = random.below(4); break;
    case 1: value = random.below(70); break;
    case 2: value = ~u64{random.below(random.one_of({1, 4, 70}))}; break;
    case 3: {
      const u64 border = u64{1} << std::min(random.one_of({7U, 8U, 15U, 16U, 23U, 24U, 31U, 32U, 63U}), bits - 1);
      value = border + random.below(3) - 1;
      break;
    }
    case 4: value = u64{1} << random.below(bits); break;
    case 5: value = ~u64{0} << random.below(bits); break;
    case 6: value = random.next(); break;
    default:
      for (u32 byte = 0; byte < 8; ++byte) value = value << 8 | random.one_of<u64>({0, 0, 1, 0x7f, 0x80, 0xff, 0xff});
  }
  return static_cast<u64>(low_bits(value, bits));
}

u64 value_for(Pool pool, Random& random) {
  using enum Pool;
  if (pool == Pred) return random.below(2);
  if (is_integer(pool)) return integer_value(8 * info(pool).bytes, random);
  if (info(pool).bytes == 8) return float_value(kDouble, random);
  if (pool == F32 || pool == Approximate) return float_value(kSingle, random);
  const Format half = pool == F16 || pool == F16x2 ? kHalf : kBrainFloat;
  const u64 low = float_value(half, random);
  return info(pool).bytes == 2 ? low : low | float_value(half, random) << 16;
}

std::string literal_of(Pool pool, u64 bits) {
  if (pool == Pool::F32 || pool == Pool::Approximate) return fmt::format("0f{:08x}", bits);
  if (pool == Pool::F64) return fmt::format("0d{:016x}", bits);
  const auto number = static_cast<i64>(sign_extend(bits, pool == Pool::Pred ? 64 : 8 * info(pool).bytes));
  return number > -100 && number < 300 ? std::to_string(number) : fmt::format("{:#x}", bits);
}

}  // namespace warpsmith::ptx
