// One bug on a campaign's page. Its anchor is its id.
#pragma once

#include "harness/report/html.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

/// The parts of the page, in their order.
enum class Standing : u8 { New, Repeat, Known, Suspect };
Standing standing_of(const Bug& bug);

/// The anchor of the card that shows a bug, by the bug's id, or by the id of the known finding that it was taken for.
using Anchors = std::map<std::string, std::string>;
Anchors anchors_of(std::span<const MetBug> bugs);

/// Its "row" in the index, and its "card".
nlohmann::json bug_markup(const MetBug& met, const Anchors& anchors);

}  // namespace warpsmith
