// CUDA C++ as a language.
#pragma once

#include "generator/core/language.hpp"
#include "generator/cuda/grammar/profile.hpp"

namespace warpsmith {

const Language& cuda_language();
Grammar grammar_of(Profile profile);

/// Adds the guards that the program needs. Null if the reference refuses it.
ProgramPtr checked(Program program);
/// Null for a program of another language, and for none.
const Program* as_cuda(const AnyProgram* program);

}  // namespace warpsmith
