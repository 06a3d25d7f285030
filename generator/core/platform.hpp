// What programs are generated for, and what their source asks of a compiler.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// Thrown for a program that is malformed or ill-typed.
struct MalformedProgram : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The floating point whose results can still be foretold under a compiler's flags.
enum class Floats : u8 {
  All,
  Doubles,  ///< Subnormal floats may be flushed, their division may be approximate, and operations may be fused.
  None,
};

/// Operations that need more than this are left out of programs.
struct Platform {
  u32 arch = 90;
  u32 toolkit = 1300;
  Floats floats = Floats::All;
  std::vector<std::string> inexact{};  ///< Library functions that the compiler only approximates, such as "sqrtf".
  bool specific = false;               ///< The architecture has a suffix, as sm_90a does.
  bool clusters = true;                ///< The compiler can declare the cluster of a kernel.
  u32 standard = 0;                    ///< As in 17, if the user's flags fix it.
  bool generic_lambdas = true;
};

/// What a compiler must be told, or the source is refused or means something else.
struct SourceNeeds {
  bool int128 = false;
  bool no_contraction = false;  ///< A product and a sum are each rounded by themselves.
  bool cpp20 = false;

  bool operator==(const SourceNeeds&) const = default;
  SourceNeeds operator|(const SourceNeeds& other) const {
    return {int128 || other.int128, no_contraction || other.no_contraction, cpp20 || other.cpp20};
  }
};

}  // namespace warpsmith
