// Takes one raw failure to a verdict: a repeat, a reduced bug, or nothing. It stores nothing.
#pragma once

#include <variant>

#include "harness/triage/recognize.hpp"

namespace warpsmith {

/// It did not show again.
struct Dismissed {};
/// The machine kept it from being tried.
struct Postponed {};
struct Repeat {
  size_t known;  ///< Its place among the known bugs.
};

/// A Bug is reduced, and has its signature and its blame. It may still turn out to be one of the known ones.
using Triaged = std::variant<Dismissed, Postponed, Repeat, Bug>;

/// Is shown a reduced failure that is not yet confirmed in new processes. If it takes that for a mere repeat, it gives
/// the bug's place.
using MatchDraft = std::function<std::optional<size_t>(const Bug&)>;

/// Throws MalformedProgram if the failure's programs are not valid.
Triaged triage(const Lab& lab, const RawFailure& raw, std::span<const KnownBug> known, const MatchDraft& match,
               const OtherToolkits& others, Meter& meter);

}  // namespace warpsmith
