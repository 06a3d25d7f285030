// Lengths of time as people write them.
#pragma once

#include <optional>
#include <string>

namespace warpsmith {

/// Seconds, from "90", "90s", "1.5h" or "1h30m". The units are s, m, h and d.
std::optional<double> parse_duration(std::string_view text);
/// As in "8s", "5m03s" or "7h59m".
std::string format_duration(double seconds);

}  // namespace warpsmith
