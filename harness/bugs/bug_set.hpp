// Distinct bugs, in memory.
#pragma once

#include <deque>

#include "harness/model/bug.hpp"

namespace warpsmith {

/// A bug stays at its place and its address.
class BugSet {
 public:
  /// Null if there is none.
  Bug* with_id(const std::string& id);

  /// The bug that a stored finding belongs to, which takes in its triggers. Null if there is none.
  /// The same id is enough.
  Bug* match(const Bug& other);
  /// The same for a failure that was just reduced. A mark keeps findings apart, but not a bug from its repeats.
  Bug* match_fresh(const Bug& fresh);
  /// The same for one that is not yet confirmed. Keeps it as a sample, and gives the bug's place. Nothing if it is new,
  /// or would make a better report.
  std::optional<size_t> take_as_repeat(const Bug& draft);
  Bug& add(Bug bug) { return bugs_.emplace_back(std::move(bug)); }

  Bug& operator[](size_t place) { return bugs_.at(place); }
  auto begin() { return bugs_.begin(); }
  auto end() { return bugs_.end(); }

 private:
  Bug* cover(const Bug& other, bool (*same)(const Bug&, const Bug&));

  std::deque<Bug> bugs_;
};

/// Keeps a new reduction of the bug. It becomes the report if it makes a clearly better one, and returns true then.
bool add_reduction(Bug& bug, Sample fresh);

/// Zero unless it is marked as a duplicate. Taken in this order, each duplicate finds its original there already.
size_t steps_to_original(std::string id, const std::map<std::string, Mark>& marks);

struct Group {
  Bug bug;  ///< The first member, with the count of all.
  std::vector<fs::path> members;
};

/// The findings under the folders, by cause.
std::vector<Group> group_findings(std::span<const fs::path> roots);

}  // namespace warpsmith
