// Reads the numbers that a user gives for a kernel's buffers and values.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "generator/core/text.hpp"

namespace warpsmith {

/// Of a type from "i8" to "u64", "f16", "bf16", "f32" or "f64". Zero for any other name.
unsigned bytes_of_number(std::string_view type);
inline bool is_float_type(std::string_view type) { return bytes_of_number(type) != 0 && contains(type, "f"); }

/// Nothing if the word is no number of that type. For a float, 0x starts its bits.
std::optional<std::string> number_bytes(std::string_view word, std::string_view type);

struct DataText {
  std::string_view text;
  std::string origin{};
  std::string element{};  ///< As in Argument. Empty if it is not known.
  bool typed = false;     ///< The user has named the element, so each number is one.
};

/// docs/check.md has the rules. Throws UsageError for a text that could be read in two ways.
std::string parse_data(const DataText& data, const Announce& note);
/// `spec` is FILE or TYPE:FILE.
std::string read_data(const std::string& spec, const std::string& element, const Announce& note);

}  // namespace warpsmith
