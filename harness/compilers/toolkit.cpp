#include "harness/compilers/toolkit.hpp"

#include <algorithm>

#include "harness/compilers/compiler.hpp"
#include "harness/support/text.hpp"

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

unsigned Toolkit::cuda() const {
  return static_cast<unsigned>((version_parts(version)[0] * 100) + version_parts(version)[1]);
}

std::string Toolkit::label() const { return compiler->info().title + " " + version; }

bool Toolkit::knows(const std::string& flag) const { return std::ranges::count(lacking, flag) == 0; }

bool Toolkit::has(const Level& level) const {
  return std::ranges::all_of(level.flags(), [&](const std::string& flag) { return knows(flag); });
}

bool Toolkit::builds_for(Arch arch) const {
  return std::ranges::count(architectures, static_cast<int>(arch.number)) != 0;
}

std::vector<Toolkit> by_version(std::vector<Toolkit> toolkits) {
  std::ranges::stable_sort(toolkits, {}, [](const Toolkit& toolkit) { return version_parts(toolkit.version); });
  toolkits.erase(std::ranges::unique(toolkits, {}, &Toolkit::version).begin(), toolkits.end());
  return toolkits;
}

std::optional<fs::path> find_cuda_tool(const std::string& name) {
  if (auto found = find_program(name)) return found;
  for (const fs::path& prefix : {fs::path(environment("CUDA_HOME")), fs::path("/usr/local/cuda"), build_prefix()}) {
    if (auto found = find_program(prefix / "bin" / name); found && !prefix.empty()) return found;
  }
  return std::nullopt;
}

}  // namespace warpsmith
