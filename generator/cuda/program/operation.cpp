#include "generator/cuda/program/operation.hpp"

#include <map>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

Rows build_table() {
  Rows rows;
  for (auto add : {add_operator_rows,    add_intrinsic_rows, add_packed_rows,     add_ptx_rows,      add_float_rows,
                   add_half_rows,        add_atomic_rows,    add_collective_rows, add_array_rows,    add_ptx_bit_rows,
                   add_small_float_rows, add_copy_rows,      add_cache_rows,      add_barrier_rows,  add_matrix_rows,
                   add_scoped_rows,      add_algorithm_rows, add_ptx_narrow_rows, add_ptx_flag_rows, add_ptx_float_rows,
                   add_video_rows,       add_math_rows,      add_float_test_rows, add_driver_rows}) {
    // Each starts from nothing, so that a new row in one file cannot change the rows of another.
    Rows own;
    add(own);
    std::ranges::move(own, std::back_inserter(rows));
  }
  for (Operation& row : rows) {
    if (row.family.empty()) row.family = row.name;
    derive_types(row);
  }
  return rows;
}

}  // namespace

std::span<const Operation> operations() {
  static const Rows table = build_table();
  return table;
}

const Operation* find_operation(std::string_view name, std::span<const Scalar> params) {
  static const auto by_name = [] {
    std::multimap<std::string_view, const Operation*> index;
    for (const Operation& row : operations()) index.emplace(row.name, &row);
    return index;
  }();
  for (auto [it, end] = by_name.equal_range(name); it != end; ++it) {
    if (std::ranges::equal(it->second->params, params)) return it->second;
  }
  return nullptr;
}

}  // namespace warpsmith
