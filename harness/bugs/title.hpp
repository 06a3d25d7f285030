// What goes wrong, in one line of plain CUDA terms.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// The user's title if there is one. It holds no path and no name of a user or a host.
std::string title_of(const Bug& bug);

/// The compiler's own words for a crash or a refusal, with the names that grouping leaves out.
std::string message_of(const Sample& sample);

}  // namespace warpsmith
