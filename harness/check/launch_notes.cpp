#include "harness/check/launch_notes.hpp"

#include <nlohmann/json.hpp>

#include "harness/support/errors.hpp"

namespace warpsmith {

LaunchNotes parse_launch_notes(std::string_view json) {
  constexpr u64 kMostWarps = 32;
  const auto data = nlohmann::json::parse(json, nullptr, false);
  auto number = [&](const char* key, u64 least, u64 most) -> std::optional<u32> {
    if (!data.contains(key) || !data[key].is_number_unsigned() || data[key] < least || data[key] > most) return {};
    return data[key].get<u32>();
  };
  return {number("shared", 0, kMostSharedBytes), number("num_warps", 1, kMostWarps)};
}

LaunchNotes read_launch_notes(const fs::path& file) {
  try {
    return parse_launch_notes(read_file(fs::path(file).replace_extension(".json"), kMaxMetadataBytes));
  } catch (const UsageError&) {
    return {};
  }
}

}  // namespace warpsmith
