// Reads a user's source files into a case.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

inline constexpr size_t kMaxSourceBytes = size_t{8} << 20;

bool is_ptx_file(const fs::path& path);
/// With plain line ends and no byte order mark. Throws UsageError.
std::string read_text(const fs::path& path);
/// Compilers get the text under another name, and this makes their messages name the user's file.
std::string line_directive(const fs::path& path, size_t line);

/// The case has no kernel and no launch yet. Throws UsageError.
Case read_source(std::span<const std::string> paths, std::span<const std::string> include_folders);

}  // namespace warpsmith
