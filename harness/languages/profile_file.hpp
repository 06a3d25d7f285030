// Reads a profile from TOML.
#pragma once

#include "generator/cuda/grammar/profile.hpp"

namespace warpsmith {

/// Throws UsageError that names `origin`, the line and the key.
Profile parse_profile(std::string_view toml, const std::string& origin);

}  // namespace warpsmith
