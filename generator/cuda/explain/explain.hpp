// Explains a wrong result: finds the one change of meaning with which the reference gives what the kernel gave.
#pragma once

#include <set>

#include "generator/core/explanation.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// Those that fit, each name once and the strongest first. It runs the reference a few hundred times at most, so the
/// sites of a large program are not all tried.
std::vector<Explanation> explain(const Program& program, const Results& actual);

/// The names of the changes that make just the same words wrong, whatever their values. That proves less than an
/// explanation, but reduction takes a sum that wraps or a negative operand away unless the bug needs it.
std::set<std::string> partial_explanations(const Program& program, const Results& actual);

}  // namespace warpsmith
