// Says what two samples have in common, and what differs.
#pragma once

#include "harness/grouping/similarity.hpp"

namespace warpsmith {

/// The clues are those that both have, the weightiest first.
std::string what_they_share(std::span<const Clue> clues, const Evidence& own);

/// Each sample comes with the clues that only it has.
std::string what_differs(std::span<const Clue> own_clues, const Evidence& own, std::span<const Clue> its_clues,
                         const Evidence& its);

}  // namespace warpsmith
