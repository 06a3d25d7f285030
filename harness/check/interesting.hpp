// C-Vise's question: does a finding's failure show with this text as its source, through no fault of the text?
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// If so, the case with these files as its source, and with what is expected of it.
std::optional<Case> still_interesting(const Lab& lab, const Sample& sample, std::vector<std::string> files);

}  // namespace warpsmith
