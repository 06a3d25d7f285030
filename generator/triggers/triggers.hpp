// What a program is made of, in terms coarse enough to describe a compiler bug, and rewrites that take one such
// ingredient away. Triage uses them to learn what makes a failure go, to recognize it again and to steer around it.
//
// A trait is an operation's family ("mul_hi", "add64") or a construct ("goto-into-loop", "local-array").
// A trigger is a trait, or a pair "mul_hi>add64": a result of the first that reaches an operand of the second.
#pragma once

#include <set>
#include <string>

#include "generator/program/program.hpp"

namespace warpsmith {

using Traits = std::set<std::string>;
Traits in_both(const Traits& a, const Traits& b);

/// Empty for an expression that only moves a value.
std::string trait_of(const Expr& e);
Traits traits_of(const Program& program);
/// The pairs in the program.
Traits flows_of(const Program& program);

/// Whether the trait is an operation other than the operators of C++, min, max and abs.
bool is_intrinsic(const std::string& trait);
inline bool is_flow(std::string_view trigger) { return trigger.find('>') != std::string_view::npos; }

/// Hides a pair behind a value that no compiler can see through, which keeps both operations and the output.
/// Removes or disables a single trait, which may change the output. The result needs guard_and_run.
/// Returns whether it has changed the program: not if that lacks the trigger, or has it only where it cannot go.
bool hide(Program& program, const std::string& trigger);

}  // namespace warpsmith
