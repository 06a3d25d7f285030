// Finds where a bug lies: in which stage, levels, versions and architectures; and what gets around it.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// The compilers that a bug is tried on, besides the lab's own.
struct Compilers {
  std::vector<Toolkit> toolkits;
  std::optional<Toolkit> nvcc;

  static Compilers find(Lab& lab);
};

Blame blame(Lab& lab, const Finding& finding, const Compilers& compilers, Meter* meter = nullptr);

/// The PTX, and the SASS of the failing and of a good level where there is a disassembler.
FileSet listings(Lab& lab, const Finding& finding, Meter* meter = nullptr);

}  // namespace warpsmith
