// The words for a bug's state in finding.json and in the JSON of commands. Scripts rely on them.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/model/level.hpp"

namespace warpsmith {

/// "deterministic", or as in "flaky (3 of 10)".
std::string reliability_of(const Sample& sample);
/// As in "ptxas" or "probably NVVM". Empty until blame has run.
std::string stage_of(const Sample& sample);
/// As in "verified: ..." or "not verified: ...". Empty if it has not been tried.
std::string text_of(const Verification& verification);

// The finding format keeps these states in the same words. Only load_bug reads them back. Each throws UsageError.
void read_stage(std::string_view text, Sample& sample);
Verification read_verification(std::string_view text);
Cell read_cell(std::string_view text);

/// Its flags, and what else it does.
std::string text_of(const Level& level);
/// What the rows of blame's table of toolkits are versions of: the compiler, or the CUDA behind it.
std::string versioned(const Sample& sample);
/// As in "clang 22.1.0 with CUDA 13.0.88 (-ffast-math)".
std::string compiler_label(const Setup& setup);

}  // namespace warpsmith
