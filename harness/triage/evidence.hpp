// A sample's evidence, and whether two bugs are one by it.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

Evidence evidence_of(const Sample& sample);

/// Whether two bugs have one root cause, by all that was measured.
bool same_cause(const Bug& a, const Bug& b);
/// For two stored findings, where a user's marks have the last word.
bool same_bug(const Bug& a, const Bug& b);

}  // namespace warpsmith
