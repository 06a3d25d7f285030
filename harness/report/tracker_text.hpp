// The text of a bug report.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/report/markup.hpp"

namespace warpsmith {

std::string report_title(const Bug& bug);
std::string report_text(const Bug& bug, Tracker tracker);
/// report.md, report.txt or report.jira.
std::string report_file(Tracker tracker);

/// As in "out[3] is 0x3, expected 0x10 (13 words are wrong)".
std::string symptom(const Sample& sample);

/// For a fault of a header, its project on GitHub, as in "NVIDIA/cccl". Empty if it has none.
std::string header_repository(const Sample& sample);

}  // namespace warpsmith
