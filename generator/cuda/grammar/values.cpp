#include "generator/cuda/grammar/values.hpp"

#include <cmath>
#include <limits>

namespace warpsmith {
namespace {

Bits any_bits(Random& random) {
  const Bits high = random.next();
  return (high << 64) | random.next();
}

Bits small(Random& random, u32 reach) { return static_cast<Bits>(i128{random.below((2 * reach) + 1)} - reach); }

Bits edge_integer(Random& random, u32 bits) {
  switch (random.weighted({5, 4, 3, 2, 2})) {
    case 0: return small(random, 2);
    case 1: {
      const u32 power = std::min(random.one_of<u32>({7, 8, 15, 16, 23, 24, 31, 31, 32, 63, 64, 127}), bits - 1);
      return (Bits{1} << power) + small(random, 1);
    }
    case 2: {
      const Bits power = Bits{1} << random.below(bits);
      return random.one_of({power, power - 1, -power, ~power});
    }
    case 3: {
      // An edge in each byte or half, for the packed operations.
      const u32 lane = random.one_of<u32>({8, 16, 16});
      const Bits top = Bits{1} << (lane - 1);
      const bool same = random.percent(50);
      Bits value = 0;
      Bits part = 0;
      for (u32 at = 0; at < bits; at += lane) {
        if (at == 0 || !same) part = random.one_of<Bits>({0, 1, 3, top - 1, top, (2 * top) - 1, random.below(256)});
        value |= part << at;
      }
      return value;
    }
    default: return small(random, 40);
  }
}

template <class F>
std::vector<F> edge_reals() {
  using Limits = std::numeric_limits<F>;
  return {0, F(-0.0), 1, -1, F(0.5), F(-1.5), F(2.5), 3, F(0.1), F(1) + Limits::epsilon(), 65504, 16777216,
          F(-2147483648.0), F(4294967296.0), Limits::min(), Limits::denorm_min(), Limits::max(), Limits::lowest(),
          // The last three are no constants.
          Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
}

template <class F>
Bits real_value(Random& random, u32 edge_percent, bool finite) {
  if (random.percent(edge_percent)) {
    const std::vector<F> edges = edge_reals<F>();
    return to_bits(edges[random.below(edges.size() - (finite ? 3 : 0))]);
  }
  const auto digits = static_cast<F>(static_cast<i64>(random.next()) >> random.one_of({10, 40, 54, 58}));
  int exponent = 0;
  const F fraction = std::frexp(digits, &exponent);
  return to_bits(std::ldexp(fraction, static_cast<int>(random.below(20)) - 6));
}

Bits value_of(Random& random, Scalar type, u32 edge_percent, bool finite) {
  if (type == Scalar::F32) return real_value<float>(random, edge_percent / 2, finite);
  if (type == Scalar::F64) return real_value<double>(random, edge_percent / 2, finite);
  return low_bits(random.percent(edge_percent) ? edge_integer(random, width(type)) : any_bits(random), width(type));
}

}  // namespace

Bits constant_value(Random& random, Scalar type) { return value_of(random, type, 80, true); }

std::vector<Bits> input_values(Random& random, Scalar type, u32 count) {
  const bool tame = is_integer(type) && random.percent(20);
  const u32 reach = random.one_of<u32>({9, 130, 40000});
  const u32 edge_percent = random.one_of<u32>({15, 35, 60});
  std::vector<Bits> values(count);
  for (Bits& value : values)
    value = tame ? low_bits(small(random, reach), width(type)) : value_of(random, type, edge_percent, false);
  return values;
}

std::vector<Bits> initial_values(Random& random, Storage storage, Scalar type, u32 count) {
  std::vector<Bits> values = input_values(random, type, count);
  for (Bits& value : values) {
    if (storage == Storage::Constant && is_float(type) && !is_finite(type, value)) value = constant_value(random, type);
  }
  return values;
}

std::vector<Bits> boundary_values(Scalar type) {
  using enum Scalar;
  std::vector<Bits> values;
  if (type == Bool) return {0, 1};
  if (type == F16)
    return {0, 0x8000, 1, 0x3ff, 0x400, 0x3c00, 0xbc00, 0x3c01, 0x3555, 0x4248, 0x7bff, 0x7c00, 0xfc00, 0x7e00};
  if (type == BF16)
    return {0, 0x8000, 1, 0x7f, 0x80, 0x3f80, 0xbf80, 0x3f81, 0x3eab, 0x4049, 0x7f7f, 0x7f80, 0xff80, 0x7fc0};
  if (type == F32) {
    for (float value : edge_reals<float>()) values.push_back(to_bits(value));
  } else if (!is_integer(type)) {
    for (double value : edge_reals<double>()) values.push_back(to_bits(value));
  } else {
    const Bits top = Bits{1} << (width(type) - 1);
    for (Bits value : std::initializer_list<Bits>{0,        1,          2,          7,          31,
                                                  32,       33,         64,         0xff,       0x8000,
                                                  0xffffff, 0x7f80ff01, 0x80017fff, 0xffffffff, 0x9e3779b97f4a7c15,
                                                  top - 1,  top,        top + 1,    ~Bits{1},   ~Bits{0}}) {
      values.push_back(low_bits(value, width(type)));
    }
  }
  return values;
}

}  // namespace warpsmith
