// The SIMD intrinsics: 2x16 and 4x8 lanes in one word.
#include <cstdlib>
#include <limits>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

template <class Lane>
constexpr u32 kLaneBits = sizeof(Lane) * 8;

template <class Lane>
int saturate(int value) {
  return std::clamp<int>(value, std::numeric_limits<Lane>::min(), std::numeric_limits<Lane>::max());
}

template <class Lane, class F, class... Word>
u32 per_lane(F lane_function, Word... words) {
  u32 result = 0;
  for (u32 shift = 0; shift < 32; shift += kLaneBits<Lane>) {
    result |= u32{std::make_unsigned_t<Lane>(lane_function(int{Lane(words >> shift)}...))} << shift;
  }
  return result;
}

/// The meaning on words of a function of one, two or three lanes.
template <class Lane, class F>
Meaning lanes(F /*stateless*/) {
  if constexpr (std::is_invocable_v<F, int>) {
    return [](u32 a) { return per_lane<Lane>(F{}, a); };
  } else if constexpr (std::is_invocable_v<F, int, int>) {
    return [](u32 a, u32 b) { return per_lane<Lane>(F{}, a, b); };
  } else {
    return [](u32 a, u32 b, u32 c) { return per_lane<Lane>(F{}, a, b, c); };
  }
}

void add_row(Rows& rows, const std::string& name, const std::string& family, const Meaning& eval,
             Feature feature = Feature::Packed) {
  constexpr std::array operands{"({0})", "({0}, {1})", "({0}, {1}, {2})"};
  rows.push_back({.name = name,
                  .cuda = "__" + name + operands.at(eval.params.size() - 1),
                  .feature = feature,
                  .family = family,
                  .toolkit = feature == Feature::ThreeInput ? 1200U : 0U,
                  .eval = eval});
}

/// The intrinsics that have a signed and an unsigned form.
template <class L>
void add_signed_or_unsigned(Rows& rows) {
  const std::string n = std::to_string(32 / kLaneBits<L>);
  const std::string sign = std::is_signed_v<L> ? "s" : "u";
  auto row = [&](const std::string& name, const std::string& family, const Meaning& eval) {
    add_row(rows, name + n, family + n, eval);
  };
  row("vadd" + sign + "s", "packed_saturate", lanes<L>([](int a, int b) { return saturate<L>(a + b); }));
  row("vsub" + sign + "s", "packed_saturate", lanes<L>([](int a, int b) { return saturate<L>(a - b); }));
  row("vmax" + sign, "packed_min_max", lanes<L>([](int a, int b) { return std::max(a, b); }));
  row("vmin" + sign, "packed_min_max", lanes<L>([](int a, int b) { return std::min(a, b); }));
  row("vabsdiff" + sign, "packed_difference", lanes<L>([](int a, int b) { return std::abs(a - b); }));
  row("vavg" + sign, "packed_average", lanes<L>([](int a, int b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }));
  row("vcmpgt" + sign, "packed_compare", lanes<L>([](int a, int b) { return a > b ? -1 : 0; }));
  row("vcmple" + sign, "packed_compare", lanes<L>([](int a, int b) { return a <= b ? -1 : 0; }));
  row("vsetge" + sign, "packed_compare", lanes<L>([](int a, int b) { return a >= b ? 1 : 0; }));
  row("vsetlt" + sign, "packed_compare", lanes<L>([](int a, int b) { return a < b ? 1 : 0; }));
  row("vsad" + sign, "packed_difference", [](u32 a, u32 b) {
    u32 sum = 0;
    for (u32 shift = 0; shift < 32; shift += kLaneBits<L>) sum += u32(std::abs(L(a >> shift) - L(b >> shift)));
    return sum;
  });
}

template <class S>
void add_width(Rows& rows) {
  using U = std::make_unsigned_t<S>;
  add_signed_or_unsigned<S>(rows);
  add_signed_or_unsigned<U>(rows);
  const std::string n = std::to_string(32 / kLaneBits<S>);
  auto row = [&](const std::string& name, const std::string& family, const Meaning& eval) {
    add_row(rows, name + n, family + n, eval);
  };
  row("vadd", "packed_add", lanes<U>([](int a, int b) { return a + b; }));
  row("vsub", "packed_add", lanes<U>([](int a, int b) { return a - b; }));
  row("vneg", "packed_add", lanes<S>([](int a) { return -a; }));
  row("vnegss", "packed_saturate", lanes<S>([](int a) { return saturate<S>(-a); }));
  row("vabs", "packed_abs", lanes<S>([](int a) { return std::abs(a); }));
  row("vabsss", "packed_abs", lanes<S>([](int a) { return saturate<S>(std::abs(a)); }));
  row("vhaddu", "packed_average", lanes<U>([](int a, int b) { return (a + b) >> 1; }));
  row("vcmpeq", "packed_compare", lanes<U>([](int a, int b) { return a == b ? -1 : 0; }));
  row("vsetne", "packed_compare", lanes<U>([](int a, int b) { return a != b ? 1 : 0; }));
}

}  // namespace

void add_packed_rows(Rows& rows) {
  add_width<i16>(rows);
  add_width<i8>(rows);
  auto row = [&](const std::string& name, const Meaning& eval) {
    add_row(rows, name, "packed_min_max2", eval, Feature::ThreeInput);
  };
  row("vimax3_s16x2", lanes<i16>([](int a, int b, int c) { return std::max({a, b, c}); }));
  row("vimin3_s16x2", lanes<i16>([](int a, int b, int c) { return std::min({a, b, c}); }));
  row("vimax3_u16x2", lanes<u16>([](int a, int b, int c) { return std::max({a, b, c}); }));
  row("vimin3_u16x2", lanes<u16>([](int a, int b, int c) { return std::min({a, b, c}); }));
  row("vimax_s16x2_relu", lanes<i16>([](int a, int b) { return std::max({a, b, 0}); }));
  row("vimin_s16x2_relu", lanes<i16>([](int a, int b) { return std::max(std::min(a, b), 0); }));
  row("vimax3_s16x2_relu", lanes<i16>([](int a, int b, int c) { return std::max({a, b, c, 0}); }));
  row("vimin3_s16x2_relu", lanes<i16>([](int a, int b, int c) { return std::max(std::min({a, b, c}), 0); }));
  row("viaddmax_u16x2", lanes<u16>([](int a, int b, int c) { return std::max<int>(u16(a + b), c); }));
  row("viaddmin_u16x2", lanes<u16>([](int a, int b, int c) { return std::min<int>(u16(a + b), c); }));
  row("viaddmax_s16x2", lanes<i16>([](int a, int b, int c) { return std::max<int>(i16(a + b), c); }));
  row("viaddmin_s16x2", lanes<i16>([](int a, int b, int c) { return std::min<int>(i16(a + b), c); }));
  row("viaddmax_s16x2_relu", lanes<i16>([](int a, int b, int c) { return std::max<int>({i16(a + b), c, 0}); }));
  row("viaddmin_s16x2_relu", lanes<i16>([](int a, int b, int c) { return std::max(std::min<int>(i16(a + b), c), 0); }));
}

}  // namespace warpsmith
