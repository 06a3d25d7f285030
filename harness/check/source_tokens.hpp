// Cuts C++ into tokens, as far as it takes to find brackets, names and literals.
#pragma once

#include <string_view>
#include <vector>

namespace warpsmith {

/// Views into the text: each name or number, each literal with its quotes, and each other character by itself.
/// Comments and blanks are left out. Any text has tokens.
std::vector<std::string_view> source_tokens(std::string_view text);

}  // namespace warpsmith
