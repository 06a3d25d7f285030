// An index of bugs: what ranking needs of many findings, in one small file.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

inline constexpr unsigned kIndexFormat = 1;
/// In a campaign's folder: the bugs that its last run was given as known.
inline constexpr const char* kKnownIndexFile = "known.json";

struct IndexedBug {
  std::string id;
  std::string title;
  std::vector<Evidence> samples;
  std::vector<std::string> workarounds{};
  std::vector<std::string> right_with{};  ///< The versions that were tried and are right, the oldest first.
};
using BugIndex = std::vector<IndexedBug>;

IndexedBug indexed(const Bug& bug);
/// A marked duplicate becomes a sample of its original, if that is among them.
BugIndex index_of(std::span<const Bug> bugs);
/// Of the findings under the folders.
BugIndex index_under(std::span<const fs::path> roots);

std::string index_text(const BugIndex& index);
/// Throws UsageError. The limits are those of a finding's JSON files.
BugIndex read_index(const fs::path& path);

/// That of the catalogue, crashes/index.json. It is built into the program.
const BugIndex& shipped_index();

}  // namespace warpsmith
