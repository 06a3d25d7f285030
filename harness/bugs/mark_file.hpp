// A finding's mark.json. It is a file of its own, so that a campaign which saves a count leaves the mark alone.
#pragma once

#include "harness/model/mark.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

inline constexpr const char* kMarkFile = "mark.json";
inline constexpr unsigned kMarkFormat = 1;

/// An empty mark if the folder has none. Throws UsageError for a damaged or newer one.
Mark read_mark(const fs::path& folder);
std::string mark_file_text(const Mark& mark);

/// Throws UsageError that says what is wrong with it, in the words of `warpsmith mark`.
void check_mark(const Mark& mark);

/// As in "reported: https://..." or "duplicate of ID", without its note. Empty if it is unmarked.
std::string text_of(const Mark& mark);

}  // namespace warpsmith
