#include "harness/support/duration.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

namespace warpsmith {

std::optional<double> parse_duration(std::string_view text) {
  constexpr std::string_view units = "smhd";
  constexpr std::array lengths{1.0, 60.0, 3600.0, 86400.0};
  constexpr double kTenYears = 3.2e8;
  double total = 0;
  for (bool first = true; !text.empty(); first = false) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    // A bare number is seconds. After another part, as in 1h30, it could be anything.
    const size_t unit = text.empty() ? (first ? 0 : units.size()) : units.find(text[0]);
    if (error != std::errc{} || !(value >= 0) || unit >= units.size()) return std::nullopt;
    total += value * lengths[unit];
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  return total > 0 && total < kTenYears ? std::optional(total) : std::nullopt;
}

std::string format_duration(double seconds) {
  const auto s = static_cast<long>(seconds);
  if (s < 60) return fmt::format("{}s", s);
  return s < 3600 ? fmt::format("{}m{:02}s", s / 60, s % 60) : fmt::format("{}h{:02}m", s / 3600, s / 60 % 60);
}

}  // namespace warpsmith
