// How common each trigger is. Grouping weighs triggers by it.
#pragma once

#include <string_view>

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// The percentage of programs that have the trigger; zero for a rare or unknown one.
u32 percent_with(std::string_view trigger);

}  // namespace warpsmith
