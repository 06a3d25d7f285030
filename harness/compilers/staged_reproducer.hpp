// A reproducer that takes the steps of a route one by one, and then loads the cubin.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// The lines that a whole program must give.
inline constexpr const char* kExpectedText = "expected.txt";

/// How repro.sh runs a compiler.
struct FrontEndScript {
  std::string program;  ///< As a report names it.
  std::string tool;     ///< templates/reproducer/find_TOOL.sh defines the shell function `front_end`.
  /// Its arguments, to make the request's product.
  std::function<std::vector<std::string>(const BuildRequest&, const std::string& from, const std::string& to)>
      arguments;
  bool makes_cubins = true;
};

Reproducer staged_reproducer(const Compiler& compiler, const Sample& sample, const std::string& title,
                             const FrontEndScript& front_end);

}  // namespace warpsmith
