// Reads a user's source files into a case, and makes such a case stand without the user's folders.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

inline constexpr size_t kMaxSourceBytes = size_t{8} << 20;

bool is_ptx_file(const fs::path& path);

/// The case has no kernel and no launch yet. Throws UsageError.
Case read_source(std::span<const std::string> paths, std::span<const std::string> include_folders);

/// The case with the user's own headers in its text. The host's preprocessor says which those are.
Case with_headers_inside(const Lab& lab, Case subject);

}  // namespace warpsmith
