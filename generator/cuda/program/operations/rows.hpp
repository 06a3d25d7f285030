// What the files of rows share: each appends its part of the operation table.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "generator/cuda/program/operation.hpp"

namespace warpsmith {

using Rows = std::vector<Operation>;

inline void append(Rows& rows, std::initializer_list<Operation> more) { rows.insert(rows.end(), more); }

/// Takes the types from `eval`, unless the row has them.
inline void derive_types(Operation& row) {
  if (!row.params.empty() || !row.eval) return;
  row.result = row.eval.result;
  row.params = row.eval.params;
  row.passing = row.eval.passing;
}

/// The row, with each array that it takes by address in this region, and aligned to its whole size.
inline Operation placed(Operation row, Region region) {
  derive_types(row);
  for (size_t i = 0; i < row.passing.size(); ++i) {
    if (!row.passing[i].by_address) continue;
    row.passing[i].region = region;
    row.passing[i].alignment = row.passing[i].slots * info(row.params[i]).bytes;
  }
  return row;
}

/// As in "{%2, %3}", or "%2" for one register unless `braces` is set.
inline std::string registers(u32 first, u32 count, const std::string& stem = "%", bool braces = false) {
  std::string list;
  for (u32 i = 0; i < count; ++i) list.append(i == 0 ? "" : ", ").append(stem).append(std::to_string(first + i));
  return count == 1 && !braces ? list : "{" + list + "}";
}

/// PTX that sets the registers `stem`0, `stem`1 and on to operands with only the bits of `free`, and those of `set`.
inline std::string confined(const std::string& stem, u32 first, u32 count, u32 free, u32 set) {
  std::string ptx = ".reg .b32 " + stem + "<" + std::to_string(count) + ">; ";
  for (u32 i = 0; i < count; ++i) {
    ptx.append("lop3.b32 " + registers(i, 1, stem) + ", " + registers(first + i, 1) + ", " + std::to_string(free) +
               ", " + std::to_string(set) + ", 0xea; ");
  }
  return ptx;
}

template <class T>
std::string cuda_name() {
  return std::string(info(scalar_of<T>()).cuda);
}

/// As in ".s16".
template <class T>
std::string ptx_type() {
  return (std::is_signed_v<T> ? ".s" : ".u") + std::to_string(8 * sizeof(T));
}

/// As in "ptx_mul_lo_u16" for "mul.lo.u16".
inline std::string ptx_row_name(std::string opcode) {
  std::ranges::replace(opcode, '.', '_');
  return "ptx_" + opcode;
}

/// A row that is one instruction on its operands in their order.
inline Operation instruction(const std::string& opcode, const std::string& family, const Meaning& eval) {
  std::string ptx = opcode + " %0";
  for (size_t i = 1; i <= eval.params.size(); ++i) ptx += ", %" + std::to_string(i);
  return {.name = ptx_row_name(opcode), .ptx = ptx + ";", .family = family, .eval = eval};
}

void add_operator_rows(Rows& rows);
void add_intrinsic_rows(Rows& rows);
void add_packed_rows(Rows& rows);
void add_ptx_rows(Rows& rows);
void add_ptx_bit_rows(Rows& rows);
void add_ptx_narrow_rows(Rows& rows);
void add_ptx_flag_rows(Rows& rows);
void add_ptx_float_rows(Rows& rows);
void add_video_rows(Rows& rows);
void add_float_rows(Rows& rows);
void add_half_rows(Rows& rows);
void add_small_float_rows(Rows& rows);
void add_atomic_rows(Rows& rows);
void add_collective_rows(Rows& rows);
void add_array_rows(Rows& rows);
void add_copy_rows(Rows& rows);
void add_cache_rows(Rows& rows);
void add_barrier_rows(Rows& rows);
void add_matrix_rows(Rows& rows);
void add_scoped_rows(Rows& rows);
void add_algorithm_rows(Rows& rows);
void add_math_rows(Rows& rows);
void add_float_test_rows(Rows& rows);
void add_driver_rows(Rows& rows);

}  // namespace warpsmith
