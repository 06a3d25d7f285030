// Fills in the templates of the page, so that text stays text.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace warpsmith {

/// Safe in an element and in a quoted attribute. Bytes that are not UTF-8, control characters and marks that reorder
/// text become U+FFFD.
std::string embed(std::string_view text);
/// Each string of the data is embedded first. `markup` is added to the data as it is, and must come from this function.
std::string fill_html(const std::string& file, nlohmann::json data, const nlohmann::json& markup);

/// As in "66,648".
std::string grouped(std::uint64_t number);
/// Three digits at most, as in "0.25", "139", "66.6k" and "5M".
std::string rounded(double number);

}  // namespace warpsmith
