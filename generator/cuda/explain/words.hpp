// Names the parts of a program as a CUDA programmer would.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// As in "`__umulhi`", "`lop3.b32`" or "a 64-bit subtraction".
std::string words_for(const Expr& e);

/// As in "a bit-field". `program` is one that has the trait, or null.
std::string words_for_trait(const Program* program, const std::string& trait);

/// One scalar of a buffer or a parameter, as the source names it: "in[3]", "in[0].f1" or "arg".
std::string element_name(const Program& program, u32 global, u32 leaf);

}  // namespace warpsmith
