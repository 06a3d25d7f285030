// The table of a catalogue: a folder of exported findings, with notes on them in notes.toml.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

/// The findings under the folder, with their notes. Throws UsageError if there is none, or a note is wrong.
std::vector<std::pair<fs::path, Bug>> load_catalogue(const fs::path& folder);

/// The text of the catalogue's README.md. Throws UsageError for a damaged finding, and for a note that is malformed
/// or names no finding.
std::string catalogue_page(const fs::path& folder);

}  // namespace warpsmith
