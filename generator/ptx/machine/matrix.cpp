#include "generator/ptx/machine/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "generator/ptx/machine/floats.hpp"

namespace warpsmith::ptx {
namespace {

constexpr std::array<std::pair<std::string_view, u32>, 11> kMatrixTypes{{{"s32", 32},
                                                                         {"f32", 32},
                                                                         {"f16", 16},
                                                                         {"bf16", 16},
                                                                         {"tf32", 32},
                                                                         {"e4m3", 8},
                                                                         {"e5m2", 8},
                                                                         {"s8", 8},
                                                                         {"u8", 8},
                                                                         {"s4", 4},
                                                                         {"u4", 4}}};
constexpr u32 kMostDepth = 64;
using Factors = std::array<double, kMostDepth>;

template <auto Of, u32 Bits>
double looked_up(u32 bits) {
  static const std::vector<float> values = [] {
    std::vector<float> all(size_t{1} << Bits);
    for (size_t n = 0; n < all.size(); ++n) all[n] = static_cast<float>(value_of(Of, n));
    return all;
  }();
  return values[bits & ((1U << Bits) - 1)];
}

/// The leading bits of a sum's terms that every tensor core keeps. Those for fp8 keep fewer than their result has.
int kept_bits(MatrixShape s) { return s.sum == MatrixType::F16 ? 11 : (bits_of(s.a) == 8 ? 12 : 22); }

/// No format has a subnormal number or an infinity here.
bool are_ordinary(std::span<const double> factors) {
  return std::ranges::all_of(factors,
                             [](double x) { return x == 0 || (std::fabs(x) >= 0x1p-6 && std::fabs(x) <= 256); });
}

/// Whether the sum is the same in any order and with any rounding. `size` is that of all terms together.
bool is_exact(MatrixShape s, const Factors& row, const Factors& column, double addend, double size) {
  if (size == 0) return true;
  if (!(size >= 0x1p-12 && size < 0x1p15)) return false;
  const double scale = std::ldexp(1.0, kept_bits(s) - 1 - std::ilogb(size));
  auto is_kept = [&](double term) { return term * scale == static_cast<i32>(term * scale); };
  bool exact = is_kept(addend);
  for (u32 k = 0; k < s.depth; ++k) exact = exact && is_kept(row[k] * column[k]);
  return exact;
}

u32 sum_of(Thread& t, MatrixShape s, bool saturates, const Factors& row, const Factors& column, double addend) {
  double sum = addend;
  double size = std::fabs(addend);
  for (u32 k = 0; k < s.depth; ++k) {
    sum += row[k] * column[k];
    size += std::fabs(row[k] * column[k]);
  }
  if (s.sum == MatrixType::S32) {
    // A GPU may also saturate a part of the sum.
    if (t.strict && saturates && size > INT32_MAX) t.found = kTaintUnspecified;
    return static_cast<u32>(static_cast<i64>(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum));
  }
  // A sum of negative zeros may have either sign.
  if (t.strict && (!is_exact(s, row, column, addend, size) || (sum == 0 && std::signbit(sum))))
    t.found = kTaintUnspecified;
  if (t.nudge != 0) sum += t.nudge * std::ldexp(size, 2 - kept_bits(s));
  if (s.sum == MatrixType::F32 && std::fabs(sum) < 0x1p127) return std::bit_cast<u32>(static_cast<float>(sum));
  return static_cast<u32>(round_to(s.sum == MatrixType::F16 ? kHalf : kSingle, sum, Rounding::Nearest));
}

}  // namespace

std::string_view name_of(MatrixType type) { return kMatrixTypes.at(static_cast<size_t>(type)).first; }
u32 bits_of(MatrixType type) { return kMatrixTypes.at(static_cast<size_t>(type)).second; }

double part_of(u32 word, MatrixType type, u32 index) {
  using enum MatrixType;
  const u32 x = word >> (index * bits_of(type) % 32);
  switch (type) {
    case S32: return static_cast<i32>(x);
    case F32: return std::bit_cast<float>(x);
    case F16: return looked_up<kHalf, 16>(x);
    case BF16: return std::bit_cast<float>(x << 16);
    case TF32: return std::bit_cast<float>(x & 0xffffe000);
    case E4m3: return looked_up<kE4m3, 8>(x);
    case E5m2: return looked_up<kE5m2, 8>(x);
    case S8: return static_cast<i8>(x);
    case U8: return x & 0xff;
    case S4: return static_cast<i8>(x << 4) >> 4;
    case U4: break;
  }
  return x & 0xf;
}

std::string MatrixShape::types() const { return fmt::format(".{}.{}.{}", name_of(sum), name_of(a), name_of(b)); }

void each_product(const std::function<void(MatrixType, MatrixType, MatrixType)>& visit) {
  using enum MatrixType;
  constexpr std::array factors{F16, BF16, TF32, E4m3, E5m2, S8, U8, S4, U4};
  for (const MatrixType a : factors) {
    for (const MatrixType b : factors) {
      if (bits_of(a) != bits_of(b) || is_float(a) != is_float(b) || (bits_of(a) == 16 && a != b)) continue;
      visit(a, b, is_float(a) ? F32 : S32);
      if (is_float(a) && a != BF16 && a != TF32) visit(a, b, F16);
    }
  }
}

void meet_whole_warp(Thread& t, std::span<const Term> offered, Gather then) {
  for (size_t n = 0; n < offered.size(); ++n) t.words.at(n) = t.get<u32>(offered[n].slot);
  t.wait(Thread::State::InWarpOperation, ~0U, 0, then);
}

void join_warp(Thread& t) {
  meet_whole_warp(t, {}, [](Thread&, const Instruction&, const Meeting& m) { lane_of(m, 0); });
}

const Thread& lane_of(const Meeting& m, u32 lane) {
  if (m.lanes != ~0U) throw Fault("a matrix instruction that not all lanes of a warp run");
  return m.threads[lane];
}

std::pair<u32, u32> place_in_fragment(u32 lane, u32 rows, u32 together, u32 n) {
  const u32 tile = n / together;
  return {(lane / 4) + (8 * (tile % (rows / 8))),
          (((4 * (tile / (rows / 8))) + (lane % 4)) * together) + (n % together)};
}

Line offered_rows(const Meeting& m, MatrixShape shape) {
  return [&m, shape](u32 row, std::span<double> values) {
    for (u32 k = 0; k < values.size(); ++k) {
      const u32 word = k * bits_of(shape.a) / 32;
      const Thread& holder = lane_of(m, (4 * (row % 8)) + (word % 4));
      values[k] = part_of(holder.words.at((word / 4 * shape.row_tiles) + (row / 8)), shape.a, k);
    }
  };
}

void multiply(Thread& t, const Instruction& i, std::span<const Term> d, std::span<const Term> c, const Line& row_of_a,
              const Line& column_of_b) {
  const MatrixShape s = shape_of(t, i);
  auto fetch = [&](const Line& line, u32 number, Factors& into) {
    const std::span<double> values = std::span(into).first(s.depth);
    line(number, values);
    if (t.strict && is_float(s.a) && !are_ordinary(values)) t.found = kTaintUnspecified;
  };
  std::array<Factors, 4> rows{};
  for (u32 n = 0; n < s.row_tiles; ++n) fetch(row_of_a, (t.lane / 4) + (8 * n), rows.at(n));
  const u32 sum_bits = bits_of(s.sum);
  std::array<Factors, 2> columns{};
  std::vector<u32> results(d.size());
  for (u32 n = 0; n < d.size() * 32 / sum_bits; ++n) {
    const auto [row, column] = place_in_fragment(t.lane, s.rows(), 2, n);
    if (row < 8) fetch(column_of_b, column, columns.at(n % 2));
    const double addend = c.empty() ? -0.0 : part_of(t.get<u32>(c[n * sum_bits / 32].slot), s.sum, n);
    results[n * sum_bits / 32] |= sum_of(t, s, i.modifiers.finite, rows.at(row / 8), columns.at(n % 2), addend)
                                  << (n * sum_bits % 32);
  }
  for (size_t n = 0; n < d.size(); ++n) t.set(d[n].slot, results[n]);
}

}  // namespace warpsmith::ptx
