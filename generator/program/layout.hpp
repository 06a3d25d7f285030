// How types lie in the GPU's memory, and a program's launches as the bytes that a driver takes.
#pragma once

#include <string>

#include "generator/program/program.hpp"

namespace warpsmith {

struct Leaf {
  Scalar scalar;
  u32 offset;
};

struct Layout {
  u32 size = 0;
  u32 alignment = 1;
  std::vector<Leaf> leaves;
};

/// Whether the type has no union, bit-field or pointer in it. Only such a type has a layout, or may leave a thread.
bool is_plain(const Program& program, const Type& type);
Layout layout_of(const Program& program, const Type& type);

/// Every byte of an output buffer, before the launch.
inline constexpr char kPoison = '\xa5';

struct Argument {
  std::string name;
  std::string bytes;
  bool by_value = false;  ///< Otherwise the kernel gets a pointer to a buffer with these bytes.
};

struct Launch {
  Shape shape;
  u32 shared_bytes = 0;
  u32 stack_bytes = 0;  ///< Not zero where the compiler cannot work the stack out by itself.
  std::vector<Argument> arguments;
};

/// Recursion and calls through pointers get this much stack. The reference keeps programs far below it.
inline constexpr u32 kStackBytes = 16384;

/// A `double` in an output that is right if it is within `error` of the expected one.
struct Tolerance {
  u32 argument;
  u32 offset;
  double error;
};

/// What a launch must leave behind: the bytes of each argument that is a buffer; empty for the others.
struct ExpectedOutput {
  std::vector<std::string> buffers;
  std::vector<Tolerance> tolerances{};
};

/// The globals that are the kernel's parameters, in order.
std::vector<u32> kernel_parameters(const Program& program);
/// The name of a global in the source.
std::string global_name(const Program& program, u32 id);
Launch launch_of(const Program& program, u32 input_set);

}  // namespace warpsmith
