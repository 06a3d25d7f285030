// Knows an edit again after other parts of the program have changed.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// A sum over the program's nodes, each with its neighbours. So the difference of two sums stands for the edit between
/// the programs, wherever that lies. It is zero for an edit that changes no statement or expression.
u64 sum_of_nodes(const Program& program);

}  // namespace warpsmith
