// Reduces a bug of ptxas as PTX, whatever its source was. There the spellings of one fault meet, and a reproducer needs
// no front end.
#pragma once

#include "harness/triage/reduction.hpp"

namespace warpsmith {

/// The sample's PTX as a program of its own that fails in the same way, reduced and with its signature. Nothing if the
/// bug is not in ptxas, if the reference cannot vouch for that PTX, or if it does not fail by itself.
std::optional<Sample> reduce_in_ptx(const Lab& lab, const Sample& sample, const ReductionBudget& budget);

/// Sets `in_ptx` of a sample whose source is no PTX.
void add_ptx_form(const Lab& lab, Sample& sample, Meter* meter);

/// The lab in which such a result was found.
Lab lab_of_ptx_form(const Lab& lab, const Sample& form);

}  // namespace warpsmith
