// What a program costs to compile, to run and to store. Mutation keeps it in bounds over any number of generations.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith::mutation {

struct ProgramSize {
  u64 nodes = 0;    ///< Expressions and statements.
  u64 work = 0;     ///< The same with all loops unrolled and all calls inlined.
  u64 nesting = 0;  ///< Of expressions inside statements.
  u64 locals = 0;   ///< Scalars in all functions.
  u64 data = 0;     ///< Scalars in all globals, for each thread.
};

ProgramSize size_of(const Program& program);

/// Whether each measure is within what the grammar's larger programs have, or at least no more than the parent's.
bool within_limits(const ProgramSize& measured, const ProgramSize& parent);

}  // namespace warpsmith::mutation
