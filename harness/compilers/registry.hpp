// The compilers that warpsmith knows.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

std::span<const Compiler* const> compilers();

/// Throws UsageError for an unknown name.
const Compiler& find_compiler(std::string_view name);
inline const Compiler& compiler_of(const Sample& sample) { return find_compiler(sample.setup.compiler); }

/// Adds one more, which must live as long as the process. Call it before any thread starts.
void register_compiler(const Compiler& compiler);

}  // namespace warpsmith
