// CUDA programs as the tests of their insides handle them.
#pragma once

#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/language/cuda_language.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/reduce.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith::test {

using Candidate = Checked<Program>;
using StillFails = FailureTest<Candidate>;
using Reduced = ReducedTo<Program>;

inline const Program& tree_of(const Case& subject) { return *as_cuda(subject.program()); }

/// Nothing if the reference refuses it.
inline std::optional<Case> try_case(Program program) {
  const ProgramPtr made = checked(std::move(program));
  return made ? std::optional(make_case(made)) : std::nullopt;
}

inline Reduced reduce(Program program, const StillFails& still_fails, const ReduceOptions& options = {}) {
  return Reducer<CudaRules>(std::move(program), still_fails, options).run();
}

}  // namespace warpsmith::test
