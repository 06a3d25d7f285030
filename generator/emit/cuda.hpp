// Prints a program as CUDA C++.
#pragma once

#include <string>

#include "generator/program/program.hpp"

namespace warpsmith {

inline constexpr std::string_view kKernelName = "k";

/// A translation unit with no includes. Its kernel is `extern "C"`, so the text may stand inside a namespace.
std::string to_cuda(const Program& program);

/// The NVRTC options without which the source is refused or means something else.
std::vector<std::string> required_options(const Program& program);

/// The `asm` statement of an inline-PTX row as it is printed: the result is `r`, the operands `a` to `d`.
std::string asm_statement(const Operation& op);

}  // namespace warpsmith
