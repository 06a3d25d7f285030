#include "harness/compilers/toolkit.hpp"

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/compilers/compiler.hpp"

namespace warpsmith {

std::vector<int> version_parts(std::string_view version) {
  std::vector<int> parts;
  for (const std::string& part : split(version, '.'))
    parts.push_back(static_cast<int>(std::strtol(part.c_str(), nullptr, 10)));
  parts.resize(std::max<size_t>(parts.size(), 2));
  return parts;
}

bool is_version(std::string_view text) {
  return !text.empty() && text.size() < 20 && text.front() != '.' && text.back() != '.' && !contains(text, "..") &&
         text.find_first_not_of("0123456789.") == std::string_view::npos;
}

unsigned cuda_number(std::string_view version) {
  const std::vector<int> parts = version_parts(version);
  return static_cast<unsigned>((parts[0] * 100) + parts[1]);
}

unsigned Toolkit::cuda() const { return cuda_number(version); }

std::string Toolkit::label() const { return compiler->label(release, version); }

bool Toolkit::knows(const std::string& flag) const { return std::ranges::count(lacking, flag) == 0; }

std::optional<std::string> Toolkit::borrows_for(std::string_view source) const {
  if (headers_from.empty() || !contains(source, "#include")) return std::nullopt;
  return fmt::format("{} has no headers of its own, and gets those of CUDA {}", label(), headers_from);
}

bool Toolkit::builds_for(Arch arch) const {
  return std::ranges::count(architectures, static_cast<int>(arch.number)) != 0;
}

std::vector<Toolkit> by_version(std::vector<Toolkit> toolkits) {
  std::ranges::stable_sort(toolkits, {}, [](const Toolkit& toolkit) { return version_parts(toolkit.version); });
  toolkits.erase(std::ranges::unique(toolkits, {}, &Toolkit::version).begin(), toolkits.end());
  return toolkits;
}

}  // namespace warpsmith
