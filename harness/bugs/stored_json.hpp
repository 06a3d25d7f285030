// Reads and writes the JSON files of a finding, within limits.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/support/files.hpp"

namespace warpsmith {

std::string dump(const nlohmann::json& json);

/// Throws UsageError, or what the library throws.
nlohmann::json read_json(const fs::path& path);

/// Names go into paths and into C++, so a stored one is checked. It may hold letters, digits and those of `also`.
std::string name_from(const nlohmann::json& json, std::string_view also, size_t limit = 200);

}  // namespace warpsmith
