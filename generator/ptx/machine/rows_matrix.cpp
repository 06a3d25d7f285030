// The tensor cores' instructions. A sum of floats is rounded once, which is all that the ISA promises where it is
// exact.
#include <fmt/format.h>

#include <algorithm>

#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

struct MatrixType {
  std::string_view name;
  u32 bits;
  Exact (*value)(u64);
};

// clang-format off
constexpr std::array kMatrixTypes = std::to_array<MatrixType>({
    {"s32", 32, [](u64 x) { return Exact(i32(x)); }},
    {"f32", 32, [](u64 x) { return value_of(kSingle, x); }},
    {"f16", 16, [](u64 x) { return value_of(kHalf, x); }},
    {"bf16", 16, [](u64 x) { return value_of(kBrainFloat, x); }},
    {"tf32", 32, [](u64 x) { return value_of(kSingle, x & 0xffffe000); }},
    {"e4m3", 8, [](u64 x) { return value_of(kE4m3, x); }},
    {"e5m2", 8, [](u64 x) { return value_of(kE5m2, x); }},
    {"s8", 8, [](u64 x) { return Exact(i8(x)); }},
    {"u8", 8, [](u64 x) { return Exact(x); }},
    {"s4", 4, [](u64 x) { return Exact(i8(x << 4) >> 4); }},
    {"u4", 4, [](u64 x) { return Exact(x); }},
});
// clang-format on
constexpr u8 kSumTypes = 3;

/// A row's variant. The types are indices into kMatrixTypes.
struct MatrixShape {
  u32 a : 4;
  u32 b : 4;
  u32 sum : 4;
  u32 rows : 6;  ///< Of one warp.
  u32 columns : 6;
  u32 depth : 8;

  [[nodiscard]] u32 registers(u32 elements, u32 type) const {
    return elements * kMatrixTypes.at(type).bits / 32 / kLanes;
  }
  [[nodiscard]] u32 a_registers() const { return registers(rows * depth, a); }
  [[nodiscard]] u32 b_registers() const { return registers(depth * columns, b); }
  [[nodiscard]] u32 sum_registers() const { return registers(rows * columns, sum); }
};

Exact part_of(u32 word, u32 type, u32 index) {
  const u32 bits = kMatrixTypes.at(type).bits;
  return kMatrixTypes.at(type).value(word >> (index * bits % 32) & ((u64{1} << bits) - 1));
}

void meet_whole_warp(Thread& t, std::span<const Term> offered, Gather then) {
  for (size_t n = 0; n < offered.size(); ++n) t.words.at(n) = t.get<u32>(offered[n].slot);
  t.wait(Thread::State::InWarpOperation, ~0U, 0, then);
}

const Thread& lane_of(const Meeting& m, u32 lane) {
  if (m.lanes != ~0U) throw Fault("a matrix instruction that not all lanes of a warp run");
  return m.threads[lane];
}

/// The row and column of a lane's n-th element. A fragment is made of tiles of eight rows, column after column, and a
/// lane has `together` neighbours in each.
std::pair<u32, u32> place_in_fragment(u32 lane, u32 rows, u32 together, u32 n) {
  const u32 tile = n / together;
  return {(lane / 4) + (8 * (tile % (rows / 8))),
          (((4 * (tile / (rows / 8))) + (lane % 4)) * together) + (n % together)};
}

/// Sets the thread's registers of D from those of C. `b_word(column, n)` is the n-th word of a column of B.
void multiply(Thread& t, const Meeting& m, MatrixShape s, std::span<const Term> d, std::span<const Term> c,
              const auto& b_word) {
  const u32 in_word = 32 / kMatrixTypes.at(s.a).bits;
  const u32 sum_bits = kMatrixTypes.at(s.sum).bits;
  std::vector<u32> results(d.size());
  for (u32 n = 0; n < d.size() * 32 / sum_bits; ++n) {
    const auto [row, column] = place_in_fragment(t.lane, s.rows, 2, n);
    Exact sum = c.empty() ? 0 : part_of(t.get<u32>(c[n * sum_bits / 32].slot), s.sum, n);
    Exact magnitude = std::fabs(sum);
    for (u32 word = 0; word < s.depth / in_word; ++word) {
      const u32 left = lane_of(m, (4 * (row % 8)) + (word % 4)).words.at((word / 4 * (s.rows / 8)) + (row / 8));
      const u32 right = b_word(column, word);
      for (u32 k = 0; k < in_word; ++k) {
        const Exact term = part_of(left, s.a, k) * part_of(right, s.b, k);
        sum += term;
        magnitude += std::fabs(term);
      }
    }
    if (s.sum != 0 && t.nudge != 0) sum += t.nudge * magnitude * (sum_bits == 16 ? 0x1p-9 : 0x1p-20);
    const u64 bits = s.sum == 0 ? u32(i64(sum)) : round_to(sum_bits == 16 ? kHalf : kSingle, sum, Rounding::Nearest);
    results[n * sum_bits / 32] |= u32(bits << (n * sum_bits % 32));
  }
  for (size_t n = 0; n < d.size(); ++n) t.set(d[n].slot, results[n]);
}

MatrixShape shape_of(const Thread& t, const Instruction& i) { return std::bit_cast<MatrixShape>(t.variant(i)); }

void multiply_fragments(Thread& t, const Instruction& i, const Meeting& m) {
  const MatrixShape s = shape_of(t, i);
  const std::span<const Term> terms = t.terms(i, 0);
  multiply(t, m, s, terms.first(s.sum_registers()), terms.last(s.sum_registers()), [&](u32 column, u32 word) {
    return lane_of(m, (4 * column) + (word % 4)).words.at(s.a_registers() + (word / 4));
  });
}

void mma(Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const u32 factors = s.a_registers() + s.b_registers();
  meet_whole_warp(t, t.terms(i, (2 * s.sum_registers()) + factors).subspan(s.sum_registers(), factors),
                  multiply_fragments);
}

void multiply_with_tile(Thread& t, const Instruction& i, const Meeting& m) {
  const MatrixShape s = shape_of(t, i);
  const std::span<const Term> sums = t.terms(i, 0).first(s.sum_registers());
  const std::span<const Term> rest = t.terms(i, 0).subspan(sums.size() + s.a_registers());
  for (size_t n = 2; n < rest.size(); ++n) {
    if (t.get<u32>(rest[n].slot) != (n < 4 ? 1 : 0)) throw Unsupported("wgmma that negates or transposes");
  }
  const auto descriptor = t.get<u64>(rest[0].slot);
  if (descriptor >> 46 != 0) throw Unsupported("a swizzled matrix");
  auto field = [&](u32 shift) { return u32(descriptor >> shift & 0x3fff) * 16; };
  const u64 tile = t.memory->described(field(0), field(16) + ((s.columns / 8 - 1) * field(32)) + 128);
  const Job job = t.start(Work::Matrix);
  multiply(t, m, s, sums, t.get<bool>(rest[1].slot) ? sums : sums.first(0), [&](u32 column, u32 word) {
    const u32 offset = (column / 8 * field(32)) + (word / 4 * field(16)) + (column % 8 * 16) + (word % 4 * 4);
    u32 bits = 0;
    std::memcpy(&bits, t.reach(Space::Shared, tile + offset, sizeof bits, Access::Load, job), sizeof bits);
    return bits;
  });
}

/// Each warp of the four has its own rows, so it need not wait for the others. It takes effect at once.
void wgmma(Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const std::span<const Term> terms = t.terms(i, s.sum_registers() + s.a_registers() + 2);
  if (terms[s.sum_registers() + 2].predicate) throw Unsupported("wgmma with both matrices in shared memory");
  meet_whole_warp(t, terms.subspan(s.sum_registers(), s.a_registers()), multiply_with_tile);
}

void add_products(Table& table, u8 a, u8 b, u8 sum) {
  const std::string types = "." + std::string(kMatrixTypes.at(sum).name) + "." + std::string(kMatrixTypes.at(a).name) +
                            "." + std::string(kMatrixTypes.at(b).name);
  for (const auto& [rows, row_bits] : {std::pair{8U, 128U}, {16U, 128U}, {16U, 256U}}) {
    // Those of floats with eight rows have other fragments.
    if (rows == 8 && sum != 0) continue;
    const u32 depth = row_bits / kMatrixTypes.at(a).bits;
    const std::string k = "k" + std::to_string(depth);
    table[fmt::format("mma.sync.aligned.m{}n8{}.row.col{}.{}", rows, k, types, kMatrixTypes.at(sum).name)] = {
        "*", mma, 0, std::bit_cast<u32>(MatrixShape{a, b, sum, rows, 8, depth})};
    for (u32 columns = 8; row_bits == 256 && columns <= 32; columns += 8) {
      table[fmt::format("wgmma.mma_async.sync.aligned.m64n{}{}{}", columns, k, types)] = {
          "*", wgmma, 0, std::bit_cast<u32>(MatrixShape{a, b, sum, rows, columns, depth})};
    }
  }
}

/// The two halves from (row, column) on, along the row or, if transposed, down the column of what `half` reads.
template <bool Transposed>
u32 two_halves(u32 row, u32 column, const auto& half) {
  return Transposed ? half(column, row) | half(column + 1, row) << 16 : half(row, column) | half(row, column + 1) << 16;
}

u32 half_of(u32 word, u32 column) { return word >> (16 * (column % 2)) & 0xffff; }

/// The variant is the count of matrices.
template <bool Transposed>
void load_matrices(Thread& t, const Instruction& i) {
  const u32 count = t.variant(i);
  if (t.lane < 8 * count)
    std::memcpy(t.words.data(), t.reach(i.modifiers.space, t.terms(i, count + 1)[count], 16, Access::Load), 16);
  meet_whole_warp(t, {}, [](Thread& self, const Instruction& own, const Meeting& m) {
    for (u32 n = 0; n < self.variant(own); ++n) {
      self.set(self.terms(own, n + 1)[n].slot,
               two_halves<Transposed>(self.lane / 4, self.lane % 4 * 2, [&](u32 row, u32 column) {
                 return half_of(lane_of(m, (8 * n) + row).words.at(column / 2), column);
               }));
    }
  });
}

/// Of the n-th matrix that the lanes hold.
auto held_halves(const Meeting& m, u32 n) {
  return [&m, n](u32 row, u32 column) { return half_of(lane_of(m, (4 * row) + (column / 2)).words.at(n), column); };
}

template <bool Transposed>
void store_matrices(Thread& t, const Instruction& i) {
  meet_whole_warp(t, t.terms(i, t.variant(i) + 1).subspan(1, t.variant(i)),
                  [](Thread& self, const Instruction& own, const Meeting& m) {
                    if (self.lane >= 8 * self.variant(own)) return;
                    std::array<u32, 4> row{};
                    for (u32 n = 0; n < row.size(); ++n)
                      row[n] = two_halves<Transposed>(self.lane % 8, 2 * n, held_halves(m, self.lane / 8));
                    std::memcpy(self.reach(own.modifiers.space, self.terms(own, 1)[0], sizeof row, Access::Store),
                                row.data(), sizeof row);
                  });
}

void transpose(Thread& t, const Instruction& i) {
  meet_whole_warp(t, t.terms(i, 2).subspan(1, 1), [](Thread& self, const Instruction& own, const Meeting& m) {
    self.set(self.terms(own, 2)[0].slot, two_halves<true>(self.lane / 4, self.lane % 4 * 2, held_halves(m, 0)));
  });
}

/// The variant of a `wmma.load` or `wmma.store`. B is held as its transpose, so all have one layout.
struct Tile {
  u32 rows : 6;
  u32 columns : 6;
  u32 bits : 6;
  u32 together : 3;
  u32 by_columns : 11;  ///< In memory.
};

/// Calls `visit` with each element's number in the lane's registers, and its bytes in memory.
void each_tile_element(Thread& t, const Instruction& i, size_t registers, size_t at, Access access, const auto& visit) {
  const auto tile = std::bit_cast<Tile>(t.variant(i));
  const std::span<const Term> terms = t.terms(i, registers + 1);
  const u32 packed = tile.by_columns != 0 ? tile.rows : tile.columns;
  const u64 stride = terms.size() > registers + 1 ? t.get<u32>(terms.back().slot) : packed;
  // A fragment of halves always has eight registers, and repeats itself to fill them.
  for (u32 n = 0; n < registers * 32 / tile.bits; ++n) {
    const auto [row, column] =
        place_in_fragment(t.lane, tile.rows, tile.together, n % (tile.rows * tile.columns / kLanes));
    Term address = terms[at];
    address.offset += (tile.by_columns != 0 ? (column * stride) + row : (row * stride) + column) * (tile.bits / 8);
    visit(n * tile.bits / 32, n * tile.bits % 32 / 8, t.reach(i.modifiers.space, address, tile.bits / 8, access),
          tile.bits / 8);
  }
}

void load_tile(Thread& t, const Instruction& i) {
  const u32 registers = std::min(t.code().lists[i.immediate].results, 8U);
  each_tile_element(t, i, registers, registers, Access::Load, [&](u32 word, u32 byte, const char* from, u32 size) {
    std::memcpy(reinterpret_cast<char*>(&t.words.at(word)) + byte, from, size);
  });
  meet_whole_warp(t, {}, [](Thread& self, const Instruction& own, const Meeting& m) {
    lane_of(m, 0);
    const u32 count = std::min(self.code().lists[own.immediate].results, 8U);
    for (u32 n = 0; n < count; ++n) self.set(self.terms(own, count)[n].slot, self.words.at(n));
  });
}

void store_tile(Thread& t, const Instruction& i) {
  const auto tile = std::bit_cast<Tile>(t.variant(i));
  const u32 registers = tile.rows * tile.columns * tile.bits / 32 / kLanes;
  const std::span<const Term> values = t.terms(i, registers + 1).subspan(1);
  each_tile_element(t, i, registers, 0, Access::Store, [&](u32 word, u32 byte, char* to, u32 size) {
    const u32 bits = t.get<u32>(values[word].slot) >> (8 * byte);
    std::memcpy(to, &bits, size);
  });
  meet_whole_warp(t, {}, [](Thread&, const Instruction&, const Meeting& m) { lane_of(m, 0); });
}

/// Of A and of B, in a `wmma.mma`.
std::pair<u32, u32> factor_registers(MatrixShape s) {
  return kMatrixTypes.at(s.a).name == "f16" ? std::pair(8U, 8U) : std::pair(s.a_registers(), s.b_registers());
}

void multiply_tiles(Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const u32 factors = factor_registers(s).first + factor_registers(s).second;
  meet_whole_warp(
      t, t.terms(i, (2 * s.sum_registers()) + factors).subspan(s.sum_registers(), factors),
      [](Thread& self, const Instruction& own, const Meeting& m) {
        const MatrixShape shape = shape_of(self, own);
        const std::span<const Term> terms = self.terms(own, 0);
        multiply(self, m, shape, terms.first(shape.sum_registers()), terms.last(shape.sum_registers()),
                 [&](u32 column, u32 word) {
                   return lane_of(m, (4 * (column % 8)) + (word % 4))
                       .words.at(factor_registers(shape).first + (word / 4 * (shape.columns / 8)) + (column / 8));
                 });
      });
}

/// `wmma`. The ISA leaves the layout of its fragments open, and here it is that of `mma`.
void add_warp_matrix_rows(Table& table) {
  auto type = [](std::string_view name) {
    return u8(std::ranges::find(kMatrixTypes, name, &MatrixType::name) - kMatrixTypes.begin());
  };
  for (const auto& [factor, sum] :
       {std::pair{"f16", "f16"}, {"f16", "f32"}, {"bf16", "f32"}, {"tf32", "f32"}, {"s8", "s32"}, {"u8", "s32"}}) {
    const u32 bits = kMatrixTypes.at(type(factor)).bits;
    const u32 sum_bits = kMatrixTypes.at(type(sum)).bits;
    const u32 depth = bits == 32 ? 8 : 16;
    for (const u32 rows : {8, 16, 32}) {
      const u32 columns = 256 / rows;
      const std::string shape = fmt::format("m{}n{}k{}", rows, columns, depth);
      for (const std::string_view order : {"row", "col"}) {
        const u32 by_columns = order == "col" ? 1 : 0;
        auto add = [&](const char* stem, const char* element, Handler run, Tile tile) {
          table[fmt::format("wmma.{}.sync.aligned.{}.{}.{}", stem, order, shape, element)] = {"*", run, kSpace,
                                                                                              std::bit_cast<u32>(tile)};
        };
        add("load.a", factor, load_tile, {rows, depth, bits, 32 / bits, by_columns});
        add("load.b", factor, load_tile, {columns, depth, bits, 32 / bits, 1 - by_columns});
        add("load.c", sum, load_tile, {rows, columns, sum_bits, 2, by_columns});
        add("store.d", sum, store_tile, {rows, columns, sum_bits, 2, by_columns});
        const std::string factors = std::string_view(factor) == "f16" ? "" : fmt::format(".{0}.{0}", factor);
        for (const char* other : {"row", "col"}) {
          table[fmt::format("wmma.mma.sync.aligned.{0}.{1}.{2}.{3}{4}.{3}", order, other, shape, sum, factors)] = {
              "*", multiply_tiles, 0,
              std::bit_cast<u32>(MatrixShape{type(factor), type(factor), type(sum), rows, columns, depth})};
        }
      }
    }
  }
}

}  // namespace

void add_matrix_rows(Table& table) {
  constexpr u8 kTypes = kMatrixTypes.size();
  for (u8 a = kSumTypes - 1; a < kTypes; ++a) {
    const bool integers = kMatrixTypes[a].name[0] == 's' || kMatrixTypes[a].name[0] == 'u';
    for (u8 b = kSumTypes - 1; b < kTypes; ++b) {
      if (kMatrixTypes[a].bits != kMatrixTypes[b].bits) continue;
      const u8 end = integers ? 1 : kSumTypes;
      for (u8 sum = integers ? 0 : 1; sum < end; ++sum) add_products(table, a, b, sum);
    }
  }
  add_warp_matrix_rows(table);
  for (u32 count : {1, 2, 4}) {
    const std::string shape = ".sync.aligned.m8n8.x" + std::to_string(count);
    table["ldmatrix" + shape + ".b16"] = {"*", load_matrices<false>, kSpace, count};
    table["ldmatrix" + shape + ".trans.b16"] = {"*", load_matrices<true>, kSpace, count};
    table["stmatrix" + shape + ".b16"] = {"*", store_matrices<false>, kSpace, count};
    table["stmatrix" + shape + ".trans.b16"] = {"*", store_matrices<true>, kSpace, count};
  }
  table["movmatrix.sync.aligned.m8n8.trans.b16"] = {"*", transpose};
}

}  // namespace warpsmith::ptx
