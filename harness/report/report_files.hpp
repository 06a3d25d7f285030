// What a finding's folder holds for its reader: the report and the reproducers.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/report/markup.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

FileSet report_files(const Bug& bug, Tracker tracker = Tracker::GitHub);

/// Writes the whole folder if the report is new or the count alone cannot be saved. Leaves one of a newer format alone.
void update_finding(const fs::path& folder, const Bug& bug, bool new_report);

}  // namespace warpsmith
