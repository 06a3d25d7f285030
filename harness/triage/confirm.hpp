// Decides whether a failure is there, and turns it into a sample.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

/// The failure that a verdict names, at its plainest level: the main one if that fails.
Failure failure_of(const Compiler& compiler, const Verdict& verdict, std::span<const Outcome> outcomes);

/// Whether this outcome of the case is that failure.
bool shows(const Failure& failure, const Case& subject, const Outcome& outcome);

/// Whether both runs fail in one kind of way and, if that is a wrong output, with the same words.
bool fail_alike(const Case& subject, const Outcome& one, const Outcome& other);

/// A trial in which hangs cost little. Kernels take microseconds and compiles milliseconds, so these limits are
/// still wide; what they find is confirmed under the full ones. A fault keeps the full watchdog.
Trial quick_trial(const Failure& failure, Meter* meter);

/// How a case does at one level, as blame's tables show it. It gets up to `tries` chances to fail.
Cell try_cell(const Lab& lab, const Case& subject, const Level& level, const Trial& trial, unsigned tries);

struct Search {
  unsigned tries = 1;       ///< A flaky failure needs several chances.
  bool first_only = false;  ///< Cases after the first that fails may go untried.
  bool alone = false;       ///< Each case gets a compile of its own.
};

/// In rising order of what several tries add up to.
enum class Answer : u8 { Unknown, Passes, FailsOtherwise, Fails };

/// Tries the cases, many in a compile and on several cores.
std::vector<Answer> try_cases(const Lab& lab, std::span<const Case> cases, const Failure& failure, const Trial& trial,
                              const Search& search = {});
/// The same, for a caller to whom only the failure itself matters.
std::vector<bool> which_fail(const Lab& lab, std::span<const Case> cases, const Failure& failure, const Trial& trial,
                             const Search& search = {});

/// Runs the case alone and under the full limits, until it is clear how often it fails. Nothing if it never does.
/// A finding needs new processes. Another queue saves their start, which on a GPU is nearly all of the time.
std::optional<Sample> confirm(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter = nullptr,
                              Queue queue = Queue::Fresh);

}  // namespace warpsmith
