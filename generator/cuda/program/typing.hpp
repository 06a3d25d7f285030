// The typing rules of expressions.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw MalformedProgram(otherwise);
}

/// Whether a value of type `from` may be stored in, passed as or returned as a `to`.
bool assignable(const Type& to, const Type& from);

/// The type of an expression, given the types that its operands carry. Throws MalformedProgram.
Type derive_type(const Program& program, const Function& function, const Expr& expr);

/// Brings the types in all expressions up to date after variables have changed theirs. Throws MalformedProgram.
void infer_types(Program& program);

}  // namespace warpsmith
