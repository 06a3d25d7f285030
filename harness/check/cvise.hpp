// Reduces a finding that has CUDA source but no program, with C-Vise.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// The names of the files that C-Vise works on.
std::vector<std::string> cvise_files(const Sample& sample);

/// Writes a copy of the source and an interestingness script into the finding's cvise/ folder, and returns that
/// folder. A copy that an earlier run has reduced is kept. The script names local paths, so it is never exported.
fs::path prepare_cvise(const Lab& lab, const Sample& sample, const fs::path& folder, const LabOptions& options);

/// Runs C-Vise in that folder for at most `seconds`, and confirms the best source that it got to.
std::optional<Sample> reduce_with_cvise(const Lab& lab, const Sample& sample, const fs::path& cvise,
                                        const fs::path& work, double seconds);

}  // namespace warpsmith
