// Finds the locals that can be declared where they get their first value, as a person would write them.
#pragma once

#include <unordered_set>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

struct Declarations {
  std::unordered_set<const Stmt*> declaring;  ///< Assignments and loops that declare their variable.
  std::vector<u32> at_top;                    ///< The other locals that are used.
};

Declarations place_declarations(const Function& function);

}  // namespace warpsmith
