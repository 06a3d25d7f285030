// A finding: a bug as a folder of files. docs/formats.md describes them.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

inline constexpr unsigned kFindingFormat = 4;
inline constexpr const char* kProgramFile = "program.wsp";

/// The finding of Sample::in_ptx lies in this folder of the bug's.
inline constexpr std::string_view kPtxFolder = "ptx/";

/// The sample must have that form.
Bug ptx_form_of(const Bug& bug);

/// The files that load_bug reads back. They hold no user name, host name or local path.
FileSet bug_files(const Bug& bug);

/// Throws UsageError for a folder that holds no finding or a damaged one.
Bug load_bug(const fs::path& folder);

/// Whether a file of a finding is the PTX, IR or SASS of its kernel.
bool is_listing(const fs::path& name);

/// The finding folders at or under a path, in order of their names.
std::vector<fs::path> finding_folders(const fs::path& root);

}  // namespace warpsmith
