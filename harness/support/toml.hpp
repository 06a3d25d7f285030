// Reads TOML within limits. The library is set up here, so no other file includes it.
#pragma once

#define TOML_MAX_NESTED_VALUES 8
// The library asserts on some mistyped keys, just before the code that would report them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

namespace warpsmith {

/// Throws UsageError that names `origin` and the line. Only comments and the texts of tables may go beyond ASCII.
toml::table parse_toml(std::string_view text, const std::string& origin);

}  // namespace warpsmith
