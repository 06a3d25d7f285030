// The changes that people try on a miscompiled kernel. Each keeps the kernel's output.
#pragma once

#include <string>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

struct Rewritten {
  std::string advice;  ///< As in "declare `a` volatile".
  Program program;
};

/// Those that apply. The caller checks with the reference that each is valid and computes the same.
std::vector<Rewritten> workarounds_for(const Program& program);

}  // namespace warpsmith
