// What comes of the try to make a program of a kernel of a user's, for which there is no launch.
#pragma once

#include "generator/core/language.hpp"

namespace warpsmith {

struct TakenKernel {
  ProgramPtr program{};     ///< Null if it cannot be taken.
  std::string obstacle{};   ///< Then why not.
  bool made_exact = false;  ///< Exact instructions stand in the place of its approximate ones.
  bool compared = false;    ///< Some of what it writes is fixed.
};

}  // namespace warpsmith
