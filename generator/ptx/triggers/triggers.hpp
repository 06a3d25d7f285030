// The triggers of a PTX program, and rewrites that take one away.
//
// A trait is a family of instructions, as in "mul.hi.i32", or a construct, as in "ptx-loop". Besides two families, a
// pair may be a family and kGuard, kFlush or kWide, or kConstant or kUniform and a family.
#pragma once

#include "generator/core/language.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

inline constexpr const char* kGuard = "ptx-guard";
inline constexpr const char* kFlush = "ptx-ftz";
inline constexpr const char* kWide = "ptx-wide-register";
inline constexpr const char* kConstant = "ptx-constant";
inline constexpr const char* kUniform = "ptx-uniform";  ///< The same in all threads, and known to be.

Triggers triggers_of(const Program& program);
/// Whether the trait is of this language.
bool is_own(const std::string& trait);
Role role_of(const std::string& trait);

/// A pair is hidden by an equal form: a guard becomes a branch, and an operand goes through a choice that no compiler
/// can see through. A single trait is deleted. Returns whether the program has changed. It needs to be tidied.
bool hide(Program& program, const Trigger& trigger);

/// As in "with `testp.f64` under a guard". `program` may be null.
std::string words_for(const Trigger& trigger, const Program* program);

/// Those changes of one instruction with which the reference gives these results.
std::vector<Explanation> explain(const Program& program, const Results& actual);

}  // namespace warpsmith::ptx
