// The static rules of a program: all that can be checked without running it.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Limits that keep a program inside what every GPU takes, also with many kernels in one module.
inline constexpr u32 kMaxGrid = 64;
inline constexpr u32 kMaxCluster = 8;
inline constexpr u32 kMaxBlockThreads = 512;
inline constexpr u32 kMaxInputSets = 16;
inline constexpr u32 kMaxFunctions = 64;
inline constexpr u32 kMaxProgramStatements = 10000;
inline constexpr u32 kMaxScalars = 1U << 18;
inline constexpr u32 kMaxSharedBytes = 40960;
inline constexpr u32 kMaxParameterBytes = 2048;
inline constexpr u32 kMaxConstantBytes = 512;

/// Checks the launch shape and all declarations, but no function's body. Throws MalformedProgram.
void validate_declarations(const Program& program);

/// Throws MalformedProgram unless the program prints as CUDA C++ that a compiler must accept.
void validate(const Program& program);

}  // namespace warpsmith
