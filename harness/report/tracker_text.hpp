// The text of a bug report.
#pragma once

#include "harness/report/markup.hpp"

namespace warpsmith {

std::string report_title(const Finding& finding);
std::string report_text(const Finding& finding, Tracker tracker);
/// report.md, report.txt or report.jira.
std::string report_file(Tracker tracker);

/// As in "out[3] is 0x3, expected 0x10 (13 words are wrong)".
std::string symptom(const Finding& finding);

}  // namespace warpsmith
