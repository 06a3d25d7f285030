// notes.toml: the titles and public reports that a user gives the findings beside it.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

/// Gives the bug what the notes beside its folder say of it. A file of that name may be anything, so one that cannot
/// be read is passed over.
void add_note(const fs::path& finding, Bug& bug);

/// Gives each bug its note. Throws UsageError for a note that is malformed or names none of them.
void add_notes(const fs::path& folder, std::span<Bug> bugs);

}  // namespace warpsmith
