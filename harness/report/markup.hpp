// Fills in a template with the markup of one of the bug trackers. Text that is given stays text: it never becomes
// markup.
#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>

#include "generator/core/scalar.hpp"
#include "generator/core/text.hpp"

namespace warpsmith {

enum class Tracker : u8 { GitHub, Nvidia, Jira };
inline constexpr std::array<std::string_view, 3> kTrackerNames{"github", "nvidia", "jira"};

/// Markdown for GitHub, plain text for NVIDIA's form, wiki markup for Jira. The longest parts are left out until the
/// whole has at most `most` characters.
std::string fill_markup(const std::string& file, const nlohmann::json& data, Tracker tracker, size_t most = SIZE_MAX);

}  // namespace warpsmith
