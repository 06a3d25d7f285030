// What the files of rows share: each appends its part of the operation table.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "generator/program/operation.hpp"

namespace warpsmith {

using Rows = std::vector<Operation>;

inline void append(Rows& rows, std::initializer_list<Operation> more) { rows.insert(rows.end(), more); }

template <class T>
std::string cuda_name() {
  return std::string(info(scalar_of<T>()).cuda);
}

void add_operator_rows(Rows& rows);
void add_intrinsic_rows(Rows& rows);
void add_packed_rows(Rows& rows);
void add_ptx_rows(Rows& rows);
void add_float_rows(Rows& rows);
void add_half_rows(Rows& rows);
void add_atomic_rows(Rows& rows);
void add_collective_rows(Rows& rows);
void add_array_rows(Rows& rows);

}  // namespace warpsmith
