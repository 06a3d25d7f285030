// What the tensor cores' instructions share: their types, their fragments and their sums.
#pragma once

#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

/// The first three are also those of sums.
enum class MatrixType : u8 { S32, F32, F16, BF16, TF32, E4m3, E5m2, S8, U8, S4, U4 };

std::string_view name_of(MatrixType type);
u32 bits_of(MatrixType type);
constexpr bool is_float(MatrixType type) { return type != MatrixType::S32 && type < MatrixType::S8; }
/// The element with this index, in the word that holds it.
double part_of(u32 word, MatrixType type, u32 index);

/// A row's variant.
struct MatrixShape {
  MatrixType a : 4;
  MatrixType b : 4;
  MatrixType sum : 4;
  u32 row_tiles : 4;  ///< Of eight rows, in one warp.
  u32 columns : 9;
  u32 depth : 7;

  [[nodiscard]] u32 rows() const { return 8 * row_tiles; }
  [[nodiscard]] static u32 registers(u32 elements, MatrixType type) { return elements * bits_of(type) / 32 / kLanes; }
  [[nodiscard]] u32 a_registers() const { return registers(rows() * depth, a); }
  [[nodiscard]] u32 b_registers() const { return registers(depth * columns, b); }
  [[nodiscard]] u32 sum_registers() const { return registers(rows() * columns, sum); }
  /// As in ".f32.f16.f16".
  [[nodiscard]] std::string types() const;
};

inline MatrixShape shape_of(const Thread& t, const Instruction& i) { return std::bit_cast<MatrixShape>(t.variant(i)); }
/// Visits the types of A, B and the sum that go together.
void each_product(const std::function<void(MatrixType, MatrixType, MatrixType)>& visit);

/// The thread's `words` get the values that it offers.
void meet_whole_warp(Thread& t, std::span<const Term> offered, Gather then);
/// A meeting that gives no results.
void join_warp(Thread& t);
/// Throws Fault unless all lanes have come.
const Thread& lane_of(const Meeting& m, u32 lane);

/// The row and column of a lane's n-th element. A fragment is made of tiles of eight rows, column after column, and a
/// lane has `together` neighbours in each.
std::pair<u32, u32> place_in_fragment(u32 lane, u32 rows, u32 together, u32 n);

/// Fills in a row of A, or a column of B, by its number.
using Line = std::function<void(u32, std::span<double>)>;
/// The rows of an A that the lanes have offered as their first words.
Line offered_rows(const Meeting& m, MatrixShape shape);
/// Sets the thread's registers of D from those of C, which may be none. A sum of floats is rounded once. In strict
/// mode, one that a GPU need not compute exactly taints them.
void multiply(Thread& t, const Instruction& i, std::span<const Term> d, std::span<const Term> c, const Line& row_of_a,
              const Line& column_of_b);

}  // namespace warpsmith::ptx
