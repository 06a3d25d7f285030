#include "generator/ptx/launches/data.hpp"

#include <cmath>
#include <cstring>

#include "generator/core/random.hpp"

namespace warpsmith::ptx {
namespace {

/// Random data repeats after so many numbers, which is quicker to make. It is a prime, so no two rows are alike.
constexpr size_t kPeriod = 4099;

u64 made_up_integer(u32 bits, Filling filling, size_t index, Random& random) {
  switch (filling) {
    case Filling::Small: return random.below(16);
    case Filling::Positive: return random.between(1, 4);
    case Filling::Signed: return u64{random.below(1000)} - 500;
    case Filling::Ascending: return (3 * index) + (index % 2);
    case Filling::Distinct: return index ^ 5;
    case Filling::Few: return u64{random.below(4)} - 1;
    case Filling::Zeros: return 0;
    case Filling::Bits: return random.next();
    case Filling::Boundary:
    case Filling::Special: break;
  }
  // Next to zero, or to a power of two at which a type ends.
  const u32 power = random.one_of({7U, 8U, 15U, 16U, 24U, 31U, 32U, bits - 1, bits - 1, random.below(bits)});
  const u64 edge = random.percent(30) ? 0 : u64{1} << power;
  const u64 near = edge + random.below(3) - 1;
  return random.percent(25) ? -near : near;
}

u64 made_up_float(const Field& field, Filling filling, size_t index, Random& random) {
  const Format f = format_of(field.format);
  const u64 sign = random.percent(50) ? f.sign() : 0;
  const u64 fraction = random.next() >> (64 - f.fraction_bits);
  const u64 binade = u64{1} << f.fraction_bits;
  switch (filling) {
    case Filling::Small: return bits_of(field, (random.below(33) - 16.0) / 8);
    case Filling::Positive: return f.one() - (random.between(1, 4) * binade) + fraction;
    case Filling::Signed: return sign | (f.one() - (4 * binade) + (random.below(8) * binade) + fraction);
    case Filling::Ascending:
    case Filling::Distinct: return bits_of(field, static_cast<double>(index % kPeriod) / 8);
    case Filling::Few: return bits_of(field, random.below(4) - 1.0);
    case Filling::Zeros: return 0;
    case Filling::Bits: return sign | (random.next() % f.infinity());
    case Filling::Boundary:
    case Filling::Special: break;
  }
  if (filling == Filling::Special && random.percent(6))
    return random.one_of({f.nan(), sign | f.infinity(), sign | (f.infinity() - 1)});
  if (random.percent(25)) return sign | random.one_of({u64{0}, u64{0}, u64{1}, binade - 1, binade});
  // Where roundings tie, integers end, and exponentials overflow.
  const double edge = random.one_of({0.5, 1.0, 1.0, 1.5, 2.5, 89.0, 127.5, 255.5, 32768.0, 0x1p24, 0x1p31, 0x1p32});
  return sign | std::min(bits_of(field, edge) + random.one_of({0, 0, 1, -1}), f.infinity() - 1);
}

}  // namespace

u64 bits_of(const Field& field, double value) {
  return field.format != 0 ? round_to(format_of(field.format), value, Rounding::Nearest)
                           : static_cast<u64>(static_cast<i64>(value));
}

std::string made_up_data(const Field& field, Filling filling, u64 seed, size_t bytes) {
  Random random(seed);
  const bool repeats = field.format != 0 || (filling != Filling::Ascending && filling != Filling::Distinct);
  std::string data;
  data.reserve(bytes + (kPeriod * sizeof(u64)));
  for (size_t i = 0; data.size() < bytes && (!repeats || i < kPeriod); ++i) {
    const u64 bits = field.format != 0 ? made_up_float(field, filling, i, random)
                                       : made_up_integer(8 * field.width, filling, i, random);
    data.append(reinterpret_cast<const char*>(&bits), field.width);
  }
  while (data.size() < bytes) data.append(data, 0, kPeriod * field.width);
  data.resize(bytes);
  return data;
}

}  // namespace warpsmith::ptx
