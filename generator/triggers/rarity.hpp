// How common each trigger is. Grouping weighs triggers by it.
#pragma once

#include <string_view>

#include "generator/program/scalar.hpp"

namespace warpsmith {

/// The percentage of programs that have the trigger; zero for a rare or unknown one.
u32 percent_with(std::string_view trigger);

/// Hiding what most programs have changes too much to prove anything.
inline constexpr u32 kCommonPercent = 50;
inline bool is_common(std::string_view trigger) { return percent_with(trigger) >= kCommonPercent; }
/// An operation that more programs have takes part in too many bugs to tell them apart.
inline bool is_unusual(std::string_view trigger) { return percent_with(trigger) < 30; }
/// Two failures seldom both need it by chance.
inline bool is_rare(std::string_view trigger) { return percent_with(trigger) <= 6; }

}  // namespace warpsmith
