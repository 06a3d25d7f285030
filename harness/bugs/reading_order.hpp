// Puts a list of bugs in the order in which to read them, and names the neighbours of each new one.
#pragma once

#include "harness/bugs/bug_index.hpp"

namespace warpsmith {

/// Sets the `novelty` of the new bugs, and returns the places of all in reading order: new ones that are unlike
/// anything known, probable repeats, settled ones, suspect ones. The shipped catalogue counts as known.
std::vector<size_t> reading_order(std::span<Bug* const> bugs, const BugIndex& known);

/// The same, for a list of anything that `bug_of` takes to its Bug.
template <class Item, class Projection = std::identity>
void put_in_reading_order(std::vector<Item>& items, const BugIndex& known, Projection bug_of = {}) {
  std::vector<Bug*> bugs;
  std::ranges::transform(items, std::back_inserter(bugs), [&](Item& item) { return &std::invoke(bug_of, item); });
  std::vector<Item> sorted;
  for (const size_t place : reading_order(bugs, known)) sorted.push_back(std::move(items[place]));
  items = std::move(sorted);
}

/// The bugs that one finding is most like, whatever its mark.
std::vector<Neighbour> nearest_to(Bug bug, const BugIndex& known);

}  // namespace warpsmith
