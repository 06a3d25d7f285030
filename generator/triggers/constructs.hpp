// The table of constructs: what a program can have besides operations. Findings store their names.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "generator/program/program.hpp"

namespace warpsmith {

struct Construct {
  /// What it says about a bug if hiding the construct cures it.
  enum class Role : u8 {
    Cause,
    Scaffolding,  ///< Little: it mostly carries a wrong value to the output.
    Divergence,   ///< Much: it changes how threads part and meet, so any change near it may cure its bug by chance.
    Conversion,   ///< The same as of an operation. It can be one side of a pair.
  };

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

inline bool has_role(std::string_view trigger, Construct::Role role) {
  const Construct* construct = find_construct(trigger);
  return construct != nullptr && construct->role == role;
}

/// Whether the expression is a cast that drops bits, to an integer of under 32.
bool narrows(const Expr& e);

}  // namespace warpsmith
