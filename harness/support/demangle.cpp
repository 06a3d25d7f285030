#include "harness/support/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "generator/core/text.hpp"

namespace warpsmith {

FunctionName split_parameters(std::string_view text) {
  if (text.starts_with("void ")) text.remove_prefix(5);
  FunctionName found{std::string(text), {}};
  int depth = 0;
  for (size_t at = text.size(), end = at - 1; text.ends_with(')') && at-- > 0;) {
    depth += (contains(")>]}", text.substr(at, 1)) ? 1 : 0) - (contains("(<[{", text.substr(at, 1)) ? 1 : 0);
    if (depth != 0 && (depth != 1 || text[at] != ',')) continue;
    if (at + 1 < end) found.parameters.emplace(found.parameters.begin(), trim(text.substr(at + 1, end - at - 1)));
    end = at;
    found.name = text.substr(0, at);
    if (depth == 0) break;
  }
  return found;
}

std::optional<FunctionName> demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > kMaxSymbolBytes) return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  if (!text) return std::nullopt;
  return split_parameters(replace_all(text.get(), "(anonymous namespace)::", ""));
}

}  // namespace warpsmith
