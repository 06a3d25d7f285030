// Takes what identifies a user or a machine out of text that tools have printed.
#pragma once

#include <string>

namespace warpsmith {

/// Cuts absolute paths down to their last part, and replaces the user's and the host's name.
std::string scrub(std::string_view text);

}  // namespace warpsmith
