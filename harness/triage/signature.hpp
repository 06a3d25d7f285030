// Measures a bug's signature: hides each trigger of a reduced sample, and sees which make the failure go.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/triage/failing_unit.hpp"

namespace warpsmith {

/// A sample that needs other kernels comes with its `unit`.
Signature signature_of(const Lab& lab, const Sample& sample, Meter* meter = nullptr, const FailingUnit* unit = nullptr);

/// Whether it also shows while the back end does not optimize.
bool fails_with_plain_back_end(const Lab& lab, const Case& subject, const Failure& failure, unsigned tries,
                               Meter* meter);

/// Which of the cases pass. One that could not be tried, or fails in another way, is not cured.
std::vector<bool> cured(const Lab& lab, std::span<const Case> cases, const Failure& failure, unsigned tries,
                        Meter* meter);

}  // namespace warpsmith
