// The compilers that warpsmith knows.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// Those that take CUDA. The functions below also know the one that takes PTX.
std::span<const Compiler* const> compilers();

/// Throws UsageError for an unknown name.
const Compiler& find_compiler(std::string_view name);
inline const Compiler& compiler_of(const Sample& sample) { return find_compiler(sample.setup.compiler); }

struct CompilerChoice {
  const Compiler* compiler;
  std::string toolkit;  ///< For Compiler::choose.
};

/// From --compiler, a name or a path, and --toolkit. Throws UsageError.
CompilerChoice choose_compiler(Sandbox& sandbox, const std::string& wanted, const std::string& toolkit);

/// Adds one more, which must live as long as the process. Call it before any thread starts.
void register_compiler(const Compiler& compiler);

}  // namespace warpsmith
