// A finding's whole folder: the finding, its reproducers and its report.
#pragma once

#include "harness/report/markup.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {

/// Adds blame, evidence and listings, and runs the reproducer standalone.
void investigate(Lab& lab, Finding& finding, const Compilers& compilers, Meter* meter = nullptr);

FileSet dossier_files(const Finding& finding, Tracker tracker = Tracker::GitHub);

/// Replaces the folder in one step. Files that a user has put there stay.
void save_finding(const fs::path& folder, const Finding& finding);

}  // namespace warpsmith
