// Reads a kernel's name and parameters from its symbol.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpsmith {

inline constexpr size_t kMaxSymbolBytes = 4096;

struct FunctionName {
  std::string name;  ///< As a source can spell it, as in "lib::f<float, 3>".
  std::vector<std::string> parameters;
};

/// Nothing for a symbol with C linkage, or one over the limit.
std::optional<FunctionName> demangle(const std::string& symbol);
/// From a text that ends with a list of parameters, as in "void f(int, float*)".
FunctionName split_parameters(std::string_view text);

}  // namespace warpsmith
