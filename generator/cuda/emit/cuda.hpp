// Prints a program as CUDA C++.
#pragma once

#include <string>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

inline constexpr std::string_view kKernelName = "k";

/// A translation unit. Its kernel is `extern "C"`, so the text may stand inside a namespace, if the headers that its
/// first lines include have been read before.
std::string to_cuda(const Program& program);

/// The same as two units to be linked. The first has the kernel; functions, helpers and constants are spread out.
std::vector<std::string> to_cuda_units(Program program);

SourceNeeds needs_of(const Program& program);

/// The `asm` statement of an inline-PTX row as it is printed: the result is `r`, the operands `a`, `b` and so on.
std::string asm_statement(const Operation& op);

/// An operand as the parameter of a helper function: "a", and "const unsigned* a".
std::string operand_name(size_t operand);
std::string operand_declaration(const Operation& op, size_t operand);

}  // namespace warpsmith
