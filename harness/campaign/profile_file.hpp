// Reads a profile from TOML.
#pragma once

#include "generator/grammar/profile.hpp"

namespace warpsmith {

/// Throws UsageError that names `origin`, the line and the key.
Profile parse_profile(std::string_view toml, const std::string& origin);

/// The names of the built-in profiles, with commas between them.
std::string profile_names();

}  // namespace warpsmith
