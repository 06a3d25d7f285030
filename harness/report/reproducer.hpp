// Standalone reproducers: they need a CUDA toolkit and nothing of warpsmith.
#pragma once

#include "harness/execute/lab.hpp"
#include "harness/triage/finding.hpp"

namespace warpsmith {

/// repro.cu, repro_nvrtc.cpp and repro.sh.
FileSet reproducer_files(const Finding& finding);

/// Whether nvcc is known to show the bug, so that repro.cu is the one to run.
bool nvcc_shows(const Finding& finding);
/// The line that builds repro.cu.
std::string nvcc_line(const Finding& finding);

/// Runs repro.sh in an empty folder, and says what came of it. The text starts with kVerified if the bug showed.
std::string run_standalone(Sandbox& sandbox, const Finding& finding, const Toolkit* toolkit);
inline constexpr std::string_view kVerified = "verified: repro.sh showed the bug";
/// Whether its reproducer has shown the bug, in its last run or an earlier one.
bool shown_standalone(const Finding& finding);

}  // namespace warpsmith
