// PTX as a language.
#pragma once

#include "generator/core/language.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith {

const Language& ptx_language();

namespace ptx {

/// Null if the reference refuses it.
ProgramPtr checked(Program program);
/// Null for a program of another language, and for none.
const Program* as_ptx(const AnyProgram* program);

}  // namespace ptx
}  // namespace warpsmith
