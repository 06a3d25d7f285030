// The tensor cores' instructions for one warp.
#include <fmt/format.h>

#include <algorithm>

#include "generator/ptx/machine/matrix.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

/// The columns of a B that the lanes have offered from their word `first` on.
Line offered_columns(const Meeting& m, MatrixShape s, u32 first) {
  return [&m, s, first](u32 column, std::span<double> values) {
    for (u32 k = 0; k < values.size(); ++k) {
      const u32 word = k * bits_of(s.b) / 32;
      const Thread& holder = lane_of(m, (4 * (column % 8)) + (word % 4));
      values[k] = part_of(holder.words.at(first + (word / 4 * (s.columns / 8)) + (column / 8)), s.b, k);
    }
  };
}

void multiply_fragments(Thread& t, const Instruction& i, const Meeting& m) {
  const MatrixShape s = shape_of(t, i);
  const std::span<const Term> terms = t.terms(i, 0);
  multiply(t, i, terms.first(s.sum_registers()), terms.last(s.sum_registers()), offered_rows(m, s),
           offered_columns(m, s, s.a_registers()));
}

void mma(Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const u32 factors = s.a_registers() + s.b_registers();
  meet_whole_warp(t, t.terms(i, (2 * s.sum_registers()) + factors).subspan(s.sum_registers(), factors),
                  multiply_fragments);
}

/// Of a thread's `words`.
constexpr size_t kMetadata = 15;

/// The four bits that say which elements a row of a sparse A has in one of its groups.
u32 metadata_of(const Meeting& m, MatrixShape s, u32 selector, u32 row, u32 group) {
  const bool bytes = bits_of(s.a) == 8;
  // So many of a row's four lanes hold metadata, and the selector says which.
  const u32 holders = s.depth * bits_of(s.a) / (bytes ? 128 : 256);
  if (selector >= 4 / holders) throw Unsupported("a sparsity selector that is out of range");
  const u32 holder = bytes ? (2 * (group / 8)) + (row / 8) : group / 4;
  const u32 nibble = bytes ? group % 8 : (4 * (row / 8)) + (group % 4);
  return lane_of(m, (4 * (row % 8)) + (selector * holders) + holder).words[kMetadata] >> (4 * nibble) & 15;
}

/// A holds two elements of each group of four, or one tf32 of two. The indices of a tf32 name its two halves.
template <bool Ordered>
void multiply_sparse(Thread& t, const Instruction& i, const Meeting& m) {
  const MatrixShape s = shape_of(t, i);
  const std::span<const Term> terms = t.terms(i, 0);
  const Line held_row = offered_rows(m, s);
  auto whole_row = [&](u32 row, std::span<double> values) {
    std::vector<double> held(values.size() / 2);
    held_row(row, held);
    std::ranges::fill(values, 0);
    const bool wide = s.a == MatrixType::TF32;
    for (u32 n = 0; n < held.size(); ++n) {
      const u32 both = metadata_of(m, s, t.get<u32>(terms.back().slot), row, wide ? n : n / 2);
      if (wide ? both != 4 && both != 14 : both % 4 == both / 4 || (Ordered && both % 4 > both / 4))
        throw Fault("a sparse matrix with metadata that is not valid");
      values[wide ? (2 * n) + (both % 4 / 2) : (n / 2 * 4) + (both >> (n % 2 * 2) & 3)] = held[n];
    }
  };
  multiply(t, i, terms.first(s.sum_registers()), terms.last(s.sum_registers() + 2).first(s.sum_registers()), whole_row,
           offered_columns(m, s, s.a_registers() / 2));
}

template <bool Ordered>
void sparse_mma(Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const u32 factors = (s.a_registers() / 2) + s.b_registers();
  const std::span<const Term> terms = t.terms(i, (2 * s.sum_registers()) + factors + 2);
  t.words[kMetadata] = t.get<u32>(terms[terms.size() - 2].slot);
  meet_whole_warp(t, terms.subspan(s.sum_registers(), factors), multiply_sparse<Ordered>);
}

void add_products(Table& table, MatrixType a, MatrixType b, MatrixType sum) {
  auto add = [&](const char* stem, Handler run, u32 rows, u32 row_bits) {
    const MatrixShape s{a, b, sum, rows / 8, 8, row_bits / bits_of(a)};
    table[fmt::format("{}.sync.aligned.m{}n8k{}.row.col{}.{}", stem, rows, u32{s.depth}, s.types(), name_of(sum))] = {
        "*", run, is_float(a) ? 0U : kClamp, std::bit_cast<u32>(s)};
  };
  // Those of floats with eight rows have other fragments.
  if (!is_float(a)) add("mma", mma, 8, 128);
  for (const u32 row_bits : {128U, 256U}) {
    add("mma", mma, 16, row_bits);
    if (bits_of(a) < 8) continue;
    add("mma.sp", sparse_mma<false>, 16, 2 * row_bits);
    add("mma.sp::ordered_metadata", sparse_mma<true>, 16, 2 * row_bits);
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
  if (t.sanitizer != nullptr &&
      (stride * tile.bits / 8 % kChunk != 0 || (t.get<u64>(terms[at].slot) + terms[at].offset) % kChunk != 0))
    throw Fault("a matrix whose rows do not start at multiples of 16 bytes");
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
  join_warp(t);
}

/// Of A and of B, in a `wmma.mma`.
std::pair<u32, u32> factor_registers(MatrixShape s) {
  return s.a == MatrixType::F16 ? std::pair(8U, 8U) : std::pair(s.a_registers(), s.b_registers());
}

void multiply_tiles(Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const u32 factors = factor_registers(s).first + factor_registers(s).second;
  meet_whole_warp(t, t.terms(i, (2 * s.sum_registers()) + factors).subspan(s.sum_registers(), factors),
                  [](Thread& self, const Instruction& own, const Meeting& m) {
                    const MatrixShape shape = shape_of(self, own);
                    const std::span<const Term> terms = self.terms(own, 0);
                    multiply(self, own, terms.first(shape.sum_registers()), terms.last(shape.sum_registers()),
                             offered_rows(m, shape), offered_columns(m, shape, factor_registers(shape).first));
                  });
}

/// `wmma`. The ISA leaves the layout of its fragments open, and here it is that of `mma`.
void add_warp_matrix_rows(Table& table) {
  using enum MatrixType;
  for (const auto& [factor_type, sum_type] :
       {std::pair{F16, F16}, {F16, F32}, {BF16, F32}, {TF32, F32}, {S8, S32}, {U8, S32}}) {
    const std::string_view factor = name_of(factor_type);
    const std::string_view sum = name_of(sum_type);
    const u32 bits = bits_of(factor_type);
    const u32 sum_bits = bits_of(sum_type);
    const u32 depth = bits == 32 ? 8 : 16;
    for (const u32 rows : {8, 16, 32}) {
      const u32 columns = 256 / rows;
      const std::string shape = fmt::format("m{}n{}k{}", rows, columns, depth);
      for (const std::string_view order : {"row", "col"}) {
        const u32 by_columns = order == "col" ? 1 : 0;
        auto add = [&](const char* stem, std::string_view element, Handler run, Tile tile) {
          table[fmt::format("wmma.{}.sync.aligned.{}.{}.{}", stem, order, shape, element)] = {"*", run, kSpace,
                                                                                              std::bit_cast<u32>(tile)};
        };
        add("load.a", factor, load_tile, {rows, depth, bits, 32 / bits, by_columns});
        add("load.b", factor, load_tile, {columns, depth, bits, 32 / bits, 1 - by_columns});
        add("load.c", sum, load_tile, {rows, columns, sum_bits, 2, by_columns});
        add("store.d", sum, store_tile, {rows, columns, sum_bits, 2, by_columns});
        const std::string factors = factor_type == F16 ? "" : fmt::format(".{0}.{0}", factor);
        for (const char* other : {"row", "col"}) {
          table[fmt::format("wmma.mma.sync.aligned.{0}.{1}.{2}.{3}{4}.{3}", order, other, shape, sum, factors)] = {
              "*", multiply_tiles, 0,
              std::bit_cast<u32>(MatrixShape{factor_type, factor_type, sum_type, rows / 8, columns, depth})};
        }
      }
    }
  }
}

}  // namespace

void add_matrix_rows(Table& table) {
  each_product([&](MatrixType a, MatrixType b, MatrixType sum) { add_products(table, a, b, sum); });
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
