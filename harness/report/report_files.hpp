// What a finding's folder holds for its reader: the report and the reproducers.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/report/markup.hpp"

namespace warpsmith {

FileSet report_files(const Bug& bug, Tracker tracker = Tracker::GitHub);

}  // namespace warpsmith
