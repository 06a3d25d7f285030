// A finding: a bug as a folder of files. docs/formats.md describes them.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

inline constexpr unsigned kFindingFormat = 2;
inline constexpr const char* kProgramFile = "program.wsp";

/// The files that load_bug reads back. They hold no user name, host name or local path.
FileSet bug_files(const Bug& bug);

/// Throws UsageError for a folder that holds no finding or a damaged one.
Bug load_bug(const fs::path& folder);

/// Replaces the folder in one step, with the files of `report` beside the bug's own. Files that a user has put there
/// stay.
void save_bug(const fs::path& folder, const Bug& bug, FileSet report);

/// The finding folders at or under a path, in order of their names.
std::vector<fs::path> finding_folders(const fs::path& root);

}  // namespace warpsmith
