// What Triton says of a kernel's launch outside its PTX.
#pragma once

#include "harness/check/launch.hpp"

namespace warpsmith {

inline constexpr size_t kMaxMetadataBytes = size_t{1} << 20;

struct LaunchNotes {
  std::optional<u32> shared_bytes{};
  std::optional<u32> warps{};
};

/// From Triton's JSON, or else from a first line of the PTX such as "// shared 1024, warps 4". What makes no sense is
/// left open, for the search to find.
LaunchNotes parse_launch_notes(std::string_view json, std::string_view ptx);

/// The JSON is in the file of the same name, if there is one.
LaunchNotes read_launch_notes(const fs::path& file, std::string_view ptx);

}  // namespace warpsmith
