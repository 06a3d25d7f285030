// A bug's evidence, and whether two bugs are one by it.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

Evidence evidence_of(const Sample& sample);
/// Of the bug's report, with the triggers of all its samples; then of the report's PTX, if that was reduced too.
std::vector<Evidence> evidence_of_report(const Bug& bug);

/// Whether two bugs are proven to have one cause.
bool same_cause(const Bug& a, const Bug& b);
/// For two stored findings, where a user's marks have the last word.
bool same_bug(const Bug& a, const Bug& b);

}  // namespace warpsmith
