// Writes a finding's folder, and loses nothing that a user or a newer warpsmith has put there.
#pragma once

#include "harness/bugs/bug_files.hpp"

namespace warpsmith {

/// Whether the folder holds a finding or a mark that only a later release can read. The functions below throw
/// UsageError for such a folder.
bool is_of_newer_format(const fs::path& folder);

/// The id in the folder's finding.json, whatever else it has. Empty if there is none.
std::string stored_id(const fs::path& folder);

/// What to write in order to bring `files` into the folder. A report or reproducer that the user has edited stays, and
/// the new one gets ".new" after its name. Any other file that is not as warpsmith left it is copied to replaced/.
FileSet sparing_edits(const fs::path& folder, FileSet files, const Mark& mark);

/// Replaces the folder in one step, with the files of `report` beside the bug's own.
void save_bug(const fs::path& folder, const Bug& bug, FileSet report);

/// Writes only what a repeat changes: the tally, the signature, whether the bug is known, and samples that are new.
/// False if there is no finding of the current format to add that to.
bool save_tally(const fs::path& folder, const Bug& bug);

/// Nothing is written if the folder has a later mark.
void save_mark(const fs::path& folder, const Mark& mark);

}  // namespace warpsmith
