// A toolkit: one installed version of a compiler.
#pragma once

#include "harness/model/arch.hpp"
#include "harness/model/level.hpp"
#include "harness/sandbox/process.hpp"

namespace warpsmith {

class Compiler;

struct Toolkit {
  const Compiler* compiler = nullptr;
  fs::path path;         ///< Of the library or the program.
  std::string version;   ///< As in 13.0.88.
  std::string origin{};  ///< How it was found: system, conda, pip and so on.
  std::vector<int> architectures{};
  std::vector<std::string> lacking{};  ///< The compiler's flags that this version does not know.

  /// The version of CUDA, as in 1300 for 13.0.
  [[nodiscard]] unsigned cuda() const;
  /// As in "NVRTC 13.0.88".
  [[nodiscard]] std::string label() const;
  [[nodiscard]] bool knows(const std::string& flag) const;
  [[nodiscard]] bool has(const Level& level) const;
  [[nodiscard]] bool builds_for(Arch arch) const;
};

/// The parts of a version, for comparing.
std::vector<int> version_parts(std::string_view version);
/// Whether the text is a version or the start of one, and not a path.
bool is_version(std::string_view text);
inline bool version_matches(const std::string& version, const std::string& start) {
  return start.empty() || (version + ".").starts_with(start + ".");
}

/// One for each version, oldest first. Of two with one version, the earlier stays.
std::vector<Toolkit> by_version(std::vector<Toolkit> toolkits);

/// A program of the CUDA toolkit, such as nvdisasm: on the PATH, under CUDA_HOME or in the build environment.
std::optional<fs::path> find_cuda_tool(const std::string& name);

}  // namespace warpsmith
