// How types lie in the GPU's memory, and a program's launches as the bytes that a driver takes.
#pragma once

#include <string>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

struct Layout {
  u32 size = 0;
  u32 alignment = 1;
  std::vector<Leaf> leaves;
};

/// Whether the type has no union, bit-field or pointer in it. Only such a type has a layout, or may leave a thread.
bool is_plain(const Program& program, const Type& type);
/// Whether the type is a record, or leads to one, with a field that passes the test at any depth.
bool any_field(const Program& program, const Type& type, bool (*test)(const Record&, const Field&));
bool has_pointer_field(const Program& program, const Type& type);
bool has_bit_field(const Program& program, const Type& type);
/// Of a type with a union in it, this is only an upper bound of the size.
Layout layout_of(const Program& program, const Type& type);

/// The globals that are the kernel's parameters, in order.
std::vector<u32> kernel_parameters(const Program& program);
/// The name of a global in the source.
std::string global_name(const Program& program, u32 id);
Launch launch_of(const Program& program, u32 input_set);

}  // namespace warpsmith
