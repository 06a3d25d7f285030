// The table of constructs: what a program can have besides operations. Findings store their names.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "generator/core/trigger.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

struct Construct {
  std::string_view name;
  std::string_view description;  ///< For a person, as in "a jump into a loop".
  std::function<bool(const Program&)> occurs_in;
  /// Takes it out or disables it, which may change the output and may make the program invalid.
  std::function<void(Program&)> hide;
  Role role = Role::Cause;
};

std::span<const Construct> constructs();

/// Null for any other name.
const Construct* find_construct(std::string_view name);

/// Whether the expression is a cast that drops bits, to an integer of under 32.
bool narrows(const Expr& e);

}  // namespace warpsmith
