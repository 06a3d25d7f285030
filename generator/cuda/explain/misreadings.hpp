// The table of misreadings: small changes of meaning that a wrong compiler makes. Findings store their names.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// What a compiler may have computed in the place of an expression.
struct Misread {
  Expr instead;
  std::string text;  ///< As in "a conversion to `short` is dropped".
};

struct Misreading {
  std::string_view name;
  /// Nothing where it does not fit.
  std::vector<Misread> (*of)(const Expr& e);
  /// Some such change fits many wrong results by chance. So it needs more wrong values behind it, and its name has the
  /// operation's family in it.
  bool loose = false;
  /// It depends on how an operand came about, which the expression does not show. So the change is made in every
  /// thread, and only has to give the words that are wrong.
  bool at_times = false;
  /// False where it changes the output of nearly any program, and so is no lead.
  bool leads = true;
};

/// The more a row says, the earlier it stands.
std::span<const Misreading> misreadings();

}  // namespace warpsmith
