// A corpus is a folder of program files. The campaign, `corpus minimize` and libFuzzer read each other's.
#pragma once

#include "harness/model/unit.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

/// The name under which a program's text is stored: a hash of it, so that a program is there once.
std::string corpus_name(std::string_view text);

/// The start of the name of a program that has once failed. Minimizing keeps it.
inline constexpr std::string_view kFailedPrefix = "failed-";

/// Removes a file whose text still has the hash in its name. Returns whether it is gone.
bool remove_if_unchanged(const fs::path& file);

/// The files at and under a folder, in order of their names, without hidden ones and READMEs. Of a campaign
/// or a history there, only its corpus counts, and of a finding only its programs. Throws UsageError if there is no
/// such folder.
std::vector<fs::path> corpus_files(const fs::path& folder);

/// Copies files into a folder, so that each appears whole or not at all. Waits for the disk once, not for each.
/// `each` is called with a function that takes a name and the contents.
using FileSink = std::function<void(const std::string& name, std::string_view contents)>;
void add_files(const fs::path& folder, const std::function<void(const FileSink&)>& each);

}  // namespace warpsmith
