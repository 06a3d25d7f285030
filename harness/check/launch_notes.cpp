#include "harness/check/launch_notes.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "harness/support/errors.hpp"

namespace warpsmith {

LaunchNotes parse_launch_notes(std::string_view json, std::string_view ptx) {
  constexpr u64 kMostSharedBytes = 256 << 10;
  constexpr u64 kMostWarps = 32;
  constexpr size_t kLongestComment = 100;
  LaunchNotes notes;
  auto take = [&](u64 shared, u64 warps) {
    if (shared <= kMostSharedBytes) notes.shared_bytes = shared;
    if (warps != 0 && warps <= kMostWarps) notes.warps = warps;
  };
  static const std::regex comment(R"(// shared (\d{1,9}), warps (\d{1,9})\s*)");
  const std::string line(ptx.substr(0, std::min(ptx.find('\n'), kLongestComment)));
  if (std::smatch match; std::regex_match(line, match, comment)) take(std::stoul(match[1]), std::stoul(match[2]));
  const auto data = nlohmann::json::parse(json.substr(0, kMaxMetadataBytes), nullptr, false);
  auto has_number = [&](const char* key) { return data.contains(key) && data[key].is_number_unsigned(); };
  if (has_number("shared") && has_number("num_warps")) take(data["shared"], data["num_warps"]);
  return notes;
}

LaunchNotes read_launch_notes(const fs::path& file, std::string_view ptx) {
  try {
    return parse_launch_notes(read_file(fs::path(file).replace_extension(".json"), kMaxMetadataBytes), ptx);
  } catch (const UsageError&) {
    return parse_launch_notes("", ptx);
  }
}

}  // namespace warpsmith
