// The reducer: runs small passes to a fixed point. All that it knows of the failure is a predicate.
#pragma once

#include <functional>

#include "generator/program/layout.hpp"

namespace warpsmith {

/// A program that the reference has accepted.
struct Candidate {
  Program program;
  std::vector<ExpectedOutput> expected;
};

/// Says for each candidate whether it still fails in the same way. With `first_only` it may stop at the first that
/// does, and answer false for the rest.
using StillFails = std::function<std::vector<bool>(std::span<const Candidate> candidates, bool first_only)>;

struct ReduceOptions {
  size_t batch = 32;  ///< Candidates for one call of the predicate.
  /// A candidate that fails costs far more than one that does not, as with hangs. The simplest are tried first.
  bool failures_are_costly = false;
  /// False: an edit that has made the failure go is not tried again on the smaller programs that follow.
  bool thorough = true;
  /// Asked between batches. The result is then the best so far.
  std::function<bool()> out_of_time = [] { return false; };
};

struct Reduced {
  Program program;
  size_t candidates = 0;
  std::vector<Program> earlier{};  ///< The accepted steps before the last, from the original on.
};

Reduced reduce(Program program, const StillFails& still_fails, const ReduceOptions& options = {});

}  // namespace warpsmith
