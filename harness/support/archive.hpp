// Packs files as a .tar.gz.
#pragma once

#include "harness/support/files.hpp"

namespace warpsmith {

/// The files lie in one folder of this name. They have no owner, and a script is executable.
std::string tar_gz(const std::string& folder, const FileSet& files);

/// The same bytes always give the same result.
std::string gzip(const std::string& bytes);

/// Other bytes come back as they are. Throws UsageError that names `origin`, for damage or a result over `limit`.
std::string gunzip_if_packed(std::string_view bytes, size_t limit, const std::string& origin);

/// The file's size and its CRC-32. Throws MachineError if it cannot be read.
std::uint64_t checksum_of_file(const fs::path& path);

}  // namespace warpsmith
