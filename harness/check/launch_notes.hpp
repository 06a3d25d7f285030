// What Triton says of a kernel's launch outside its PTX.
#pragma once

#include "harness/check/launch.hpp"

namespace warpsmith {

inline constexpr size_t kMaxMetadataBytes = size_t{1} << 20;
/// Of dynamic shared memory, in any launch of a user's kernel.
inline constexpr u32 kMostSharedBytes = 256 << 10;

struct LaunchNotes {
  std::optional<u32> shared_bytes{};
  std::optional<u32> warps{};
};

/// What makes no sense is left open, for the search to find.
LaunchNotes parse_launch_notes(std::string_view json);
/// From the JSON file that has the name of this PTX file, if there is one.
LaunchNotes read_launch_notes(const fs::path& file);

}  // namespace warpsmith
